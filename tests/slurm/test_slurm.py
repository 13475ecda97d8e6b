"""Studies on a real Slurm."""

import re

import pytest
from cluster import loopback_cluster, wait_until
from studies import Trainer, assert_same_results, changed, stamps, tuning_set, write_study
from support import read_csv, run

# What a shell, or Slurm's patterns for the names of logs, would not leave as it is.
ODD = "a b'c\"d $(echo e) `echo f`;%j\\g"


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster() as running:
        yield running


def test_a_study_that_loses_tasks_resumes_to_the_results_of_one_process(cluster, tmp_path):
    folder, trainer = tmp_path / ODD, Trainer(tmp_path / "python")
    folder.mkdir()
    sets = {"tuning": tuning_set(folder), "test": "recipe.yaml"}
    models = {ODD: {"model": "cornet_z", "fine_tuning": {"set": "tuning"}}, "cornet_z": {"seeds": 1}}
    write_study(folder, sets=sets, models=models, seeds=3, slurm={"comment": ODD, "set": {"parts": 3}})
    out = tmp_path / ODD.replace("\\", "")
    options = {"cwd": folder, "env": trainer.env | cluster.env}
    command = ["run", "study.yaml", "--set", f"sets.test.name={ODD}", "-o"]

    def submit():
        """For each job, its parts and its ID."""
        log = run(*command, out, "--slurm", **options).stderr
        return {
            job: (parts, id) for job, parts, id in re.findall(r"Submitted (.*), part (\S+) of \d+, as job (\d+)", log)
        }

    def parts_of(jobs):
        return {job: parts for job, (parts, _) in jobs.items()}

    assert "backslash" in run(*command, "inside", "--slurm", status=2, **options).stderr

    # A part of a set is lost while it waits.
    cluster.call("scontrol", "update", "PartitionName=main", "State=DOWN")
    jobs, model = submit(), f"model:{ODD}"
    assert parts_of(jobs) == {
        "set:tuning": "0-2",
        "set:test": "0-2",
        model: "0-2",
        "model:cornet_z": "0",
        "report": "0",
    }
    assert f"scancel {jobs['set:tuning'][1]} " in run(*command, out, "--slurm", status=1, **options).stderr
    cluster.call("scancel", f"{jobs['set:tuning'][1]}_1")
    cluster.call("scontrol", "update", "PartitionName=main", "State=UP")
    cluster.drain()
    assert "out of date: sets/tuning." in (out / "slurm/report-0.log").read_text()
    assert set(stamps(out)) == {"sets/test", "runs/test/cornet_z-1"}

    # A seed is lost while it trains.
    (trainer.folder / "hold-2").touch()
    jobs = submit()
    assert parts_of(jobs) == {"set:tuning": "1", model: "0-2", "report": "0"}
    wait_until(lambda: any(call["seed"] == "2" for call in trainer.calls()))
    cluster.call("scancel", f"{jobs[model][1]}_1")
    cluster.drain()
    assert re.search(r"out of date: weights/\w+-2\.safetensors\.", (out / "slurm/report-0.log").read_text())

    (trainer.folder / "hold-2").unlink()
    before = stamps(out)
    assert parts_of(submit()) == {model: "1", "report": "0"}
    cluster.drain()
    assert sorted(re.sub(r"/.*-", "-", name) for name in changed(before, out)) == [
        "report",
        "runs-2",
        "weights-2.safetensors",
    ]
    assert {call["threads"] for call in trainer.calls()} == {"1"}
    assert not submit()

    run(*command, "single", **options)
    assert_same_results(out, folder / "single")
    rows = read_csv(out / "report/accuracy.csv")
    assert any(row["observer"].startswith(ODD) for row in rows) and all(ODD in row["set"] for row in rows)


def test_if_slurm_refuses_one_job_none_stays(cluster, tmp_path):
    study = write_study(tmp_path, slurm={"hold": True, "report": {"partition": "absent"}})
    message = run("run", study, "-o", tmp_path / "out", "--slurm", status=1, env=cluster.env).stderr
    assert "cannot submit report" in message and "cancelled" in message
    cluster.drain()
    assert not stamps(tmp_path / "out")


def test_a_job_refuses_a_study_that_changed_while_it_waited(cluster, tmp_path):
    run("run", write_study(tmp_path, slurm={"hold": True}), "-o", tmp_path / "out", "--slurm", env=cluster.env)
    write_study(tmp_path, eval={"crop": 0.5})
    cluster.call("scontrol", "release", ",".join(cluster.queue()))
    cluster.drain()
    assert "has changed since" in (tmp_path / "out/slurm/set-test-0.log").read_text()
    assert not stamps(tmp_path / "out")
