"""`python -m stimkiln.train`, and its checkpoints in the program."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from run_support import cornet_z_weights, design, evaluate, index_of, pack_rows
from stimkiln import Run, StimulusSet
from stimkiln.checkpoints import load_network, read_metadata, serialise
from stimkiln.train.__main__ import main
from support import PROGRAM, ROOT, read_csv, run, write_index

CATEGORIES = ("bee", "ant")
SHORT = ("--cycles", 1, "--partial-epochs", 2, "--full-epochs", 1, "--batch-size", 4, "--learning-rate", 0.001)


def easy_rows(objects, prefix=""):
    """Ants are lighter than bees, which a few steps can learn."""
    rows = design(objects, CATEGORIES, ("control",), prefix=prefix, size=(224, 224))
    lighter = {"ant": lambda level: 128 + level // 2, "bee": lambda level: level // 2}
    return [row | {"image": row["image"].point(lighter[row["category"]])} for row in rows]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("train")
    rows = easy_rows(5)
    pack_rows(home / "set", [row | {"split": "validation" if "0" in row["object"] else "train"} for row in rows])
    pack_rows(home / "test", easy_rows(3, "other_"))
    torch.save({key: torch.from_numpy(values) for key, values in cornet_z_weights().items()}, home / "start.pth")
    return home


def command(home, output, *options, seed=1):
    words = [home / "set", "--model", "cornet_z", "--weights", home / "start.pth", "--seed", seed, "-o", output]
    return [*map(str, [*words, "--regimen", "fine-tuning", "--program", PROGRAM, "--threads", 1, *options])]


@pytest.fixture(scope="module")
def tuned(home):
    paths = [home / f"tuned/{seed}.safetensors" for seed in (1, 2)]
    assert [main(command(home, path, *SHORT, seed=path.stem)) for path in paths] == [0, 0]
    assert sorted(paths[0].parent.iterdir()) == paths
    return paths


def test_the_loop_from_training_to_a_report(home, tuned, tmp_path):
    evaluate(home / "test", tmp_path / "runs", "--weights", tuned[1], weights=tuned[0])
    test = StimulusSet(home / "test")
    for path in tuned:
        result, (network, metadata) = (
            Run(tmp_path / f"runs/cornet_z-{path.stem}"),
            load_network("cornet_z", path, program=PROGRAM),
        )
        logits = network(network.normalise(torch.from_numpy(test.images[:]))).detach().numpy()
        np.testing.assert_allclose(result.logits, logits, atol=1e-4 * np.abs(logits).max())
        assert list(result.trials["response"]) == [json.loads(metadata["classes"])[i] for i in logits.argmax(1)]
        assert result.index["readout"]["kind"] == "head" and set(result.trials["seed"]) == {int(path.stem)}
        assert result.trials["correct"].all()
    run("report", tmp_path / "runs", "-o", tmp_path / "report")
    assert {(row["observer"], row["seeds"]) for row in read_csv(tmp_path / "report/accuracy.csv")} == {
        ("cornet_z", "2")
    }


def test_the_training_set_is_not_a_test_set(home, tuned, tmp_path):
    assert "shares a photograph" in evaluate(home / "set", tmp_path / "run", weights=tuned[0], status=2).stderr


def test_training_goes_on_from_a_checkpoint_and_remembers_its_photographs(home, tuned, tmp_path):
    options = ["--weights", tuned[0], "--regimen", "pretraining", "--epochs", 1, "--learning-rate", 1e-4]
    assert main([str(home / "test"), *command(home, tmp_path / "more.safetensors", *options)[1:]]) == 0
    for seen in ("set", "test"):
        evaluate(home / seen, tmp_path / "run", weights=tmp_path / "more.safetensors", status=2)
    evaluate(home / "set", tmp_path / "run", "--readout", "none", weights=tuned[0])
    start = json.loads(read_metadata(tmp_path / "more.safetensors")["training"])["start"]
    assert start == index_of(tmp_path / "run")["weights"]["hash"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_the_same_command_resumes_after_a_kill(home, tuned, tmp_path, capsys, stop):
    output = tmp_path / "weights.safetensors"
    words = command(home, output, *SHORT, "--save-every", 0 if stop == signal.SIGKILL else 1000)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    with subprocess.Popen([sys.executable, "-m", "stimkiln.train", *words], stderr=-1, env=environment) as child:
        next(line for line in child.stderr if line.startswith(b"epoch 1"))
        while child.poll() is None:  # more than once, as under Slurm
            child.send_signal(stop)
            time.sleep(0.005)
        assert child.returncode == -stop
    assert not output.exists()
    assert main(words) == 0 and "Resuming" in capsys.readouterr().err
    assert output.read_bytes() == tuned[0].read_bytes() and list(tmp_path.iterdir()) == [output]
    (tmp_path / f".{output.name}.partial").mkdir()  # as after a kill at the very end
    assert main(words) == 0 and "already trained" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [output]


def test_a_set_with_the_same_data_from_another_processor_is_the_same_training(home, tuned, tmp_path, capsys):
    index = shutil.copytree(home / "set", tmp_path / "set") / "set.json"
    write_index(index, json.loads(index.read_text()) | {"instruction_set": "another"})
    assert main([str(index.parent), *command(home, tuned[0], *SHORT)[1:]]) == 0
    assert "already trained" in capsys.readouterr().err


def test_a_second_command_is_refused_meanwhile(home, tmp_path, capsys):
    (tmp_path / ".out.partial").mkdir()
    hold = f"import fcntl; fcntl.lockf(lock := open('lock', 'w'), {fcntl.LOCK_EX}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], cwd=tmp_path / ".out.partial", stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        assert main(command(home, tmp_path / "out")) == 2 and "another command" in capsys.readouterr().err
        other.communicate(b"\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--model", "cornet"], "Choose one of"),
        (["--model", "resnet18"], "fits --model cornet_z"),
        (["--weights", "absent.pth"], "absent.pth"),
        (["--weights", "random:3"], "--seed"),
        (["--program", "/absent"], "cannot run /absent"),
        (["--epochs", 3], "for pretraining"),
        (["--partial-epochs", 0, "--full-epochs", 0], "no epochs"),
        (["-o", "start.pth"], "starting weights"),
        (["-o", "set/set.json"], "training did not write it"),
        (["-o", "set"], "training did not write it"),
    ],
)
def test_bad_input(home, tmp_path, capsys, monkeypatch, options, words):
    monkeypatch.chdir(home)
    assert main(command(home, tmp_path / "out", *options)) == 2
    assert words in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_new_head_follows_the_seed_and_the_normalisation_is_carried(home, tmp_path):
    heads = []
    for seed in (1, 1, 2):
        torch.manual_seed(seed)
        network, _ = load_network("cornet_z", home / "start.pth", new_classes=512, program=PROGRAM)
        heads.append(network.decoder.linear.weight.tolist())
    assert heads[0] == heads[1] != heads[2]
    np.testing.assert_array_equal(network.V2.conv.weight.detach(), cornet_z_weights()["V2.conv.weight"])
    network.architecture.sd[:] = [0.5, 0.25, 1]
    (tmp_path / "own.safetensors").write_bytes(serialise(network, [str(number) for number in range(512)]))
    assert load_network("cornet_z", tmp_path / "own.safetensors", program=PROGRAM)[0].architecture.sd == [0.5, 0.25, 1]
