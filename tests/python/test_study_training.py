"""A study with the real trainer."""

import os
import sys

from run_support import design, index_of, pack_rows
from studies import write_study
from support import ROOT, read_csv, run


def test_tuned_seeds_are_one_observer_with_their_own_head(tmp_path):
    for name in ("tuning", "test"):
        pack_rows(tmp_path / name, design(2, conditions=("control",), prefix=name))
    tuning = {
        "set": "tuning",
        "cycles": 1,
        "partial_epochs": 1,
        "full_epochs": 0,
        "batch_size": 6,
        "learning_rate": 0.01,
    }
    sets = {name: {"built": name} for name in ("tuning", "test")}
    study = write_study(tmp_path, sets=sets, seeds=[0, 5], fine_tuning=tuning)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    run("run", study, "-o", tmp_path / "out", env={"PATH": path, "PYTHONPATH": str(ROOT / "python")})
    index = index_of(tmp_path / "out/runs/test/cornet_z-5")
    assert index["readout"]["kind"] == "head" and index["weights"]["training"]["seed"] == 5
    assert {(row["observer"], row["seeds"]) for row in read_csv(tmp_path / "out/report/accuracy.csv")} == {
        ("cornet_z", "2")
    }
