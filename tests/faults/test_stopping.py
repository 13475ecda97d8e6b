"""Each writing command is killed, or meets a full disk, in a new place and over an earlier result."""

import os
import random
import re
import signal
import subprocess

import pytest
from faults.commands import COMMANDS, COMPOSITES, READERS
from faults.harness import differences, snapshot
from support import run

RANDOM_MOMENTS, DISK_SIZES, PAGE = 100, 12, 4096
each_command = pytest.mark.parametrize("name", COMMANDS)


def test_no_command_is_missing():
    offered = set(re.findall(r"^  (\w+) ", run("--help").stdout, re.MULTILINE))
    assert offered == {command.line.split()[0] for command in COMMANDS.values()} | READERS | COMPOSITES


def moments(stage, fault, exhaustive):
    """Pairs of whether there is an earlier result, and a call. The sample leans to the swap at the end."""
    every = [(replacing, at) for replacing, calls in stage.calls.items() for at in range(1, calls + 1)]
    draw = random.Random(f"{stage.name} {fault}")
    return every if exhaustive else [draw.choice(every), draw.choice(every[-max(stage.calls.values()) // 3 :])]


def report(stage, trial, count):
    print(f"\n{stage.name}: {count} {trial}", end=" ")


def check_full_disk(stage, replacing, outcomes, make_room=lambda: None):
    """A command may succeed if it could do without what failed."""
    make_room()
    for status, message in outcomes:
        assert status == 0 or (status == 1 and re.search("No space left|[MG]B free", message)), message
    now = snapshot(stage.place)
    if not any(status for status, _ in outcomes):
        assert not differences(now, stage.results[replacing])
    elif not stage.command.resumes:
        before, after = stage.earlier if replacing else {}, stage.results[replacing]
        copies = {name: content for name, content in after.items() if name.startswith("earlier-")}
        assert now in (before, before | copies, after), differences(now, stage.earlier)
    stage.check_recovery(replacing)


@each_command
def test_a_kill_at_any_call(stages, name, exhaustive):
    stage = stages(name)
    trials = [(*moment, False) for moment in moments(stage, "kill", exhaustive)]
    if name in ("build", "build-parts", "pack"):
        trials += [(*moment, True) for moment in moments(stage, "nfs", exhaustive) if moment[0]]
    for replacing, at, nfs in trials:
        stage.restore(stage.earlier if replacing else {})
        statuses = [status for status, _ in stage.attempt(stage.faulty("kill", at, nfs))]
        assert -signal.SIGKILL in statuses or at > stage.calls[replacing] - 5  # threads may race for a folder
        stage.check_recovery(replacing)
    report(stage, "kills at a call", len(trials))


@each_command
def test_no_space_at_any_call(stages, name, exhaustive):
    stage = stages(name)
    trials = [(fault, *moment) for fault in ("full", "once") for moment in moments(stage, fault, exhaustive)]
    trials = [trial for trial in trials if trial[0] == "full" or trial[1] or not stage.command.replaces]
    for fault, replacing, at in trials if exhaustive else trials[:1] + trials[-1:]:
        stage.restore(stage.earlier if replacing else {})
        check_full_disk(stage, replacing, stage.attempt(stage.faulty(fault, at)))
    report(stage, "calls without space", len(trials))


def test_no_space_at_every_call_of_pack(stages):
    stage = stages("pack")
    for at in range(1, stage.calls[False] + 1):
        stage.restore({})
        check_full_disk(stage, False, stage.attempt(stage.faulty("full", at)))


@each_command
def test_a_kill_at_random_moments(stages, name, exhaustive):
    if not exhaustive:
        pytest.skip("needs `make test-all-faults`")
    stage, draw = stages(name), random.Random(name)
    for replacing in stage.calls:
        kills, longest = 0, stage.seconds
        while kills < RANDOM_MOMENTS:
            stage.restore(stage.earlier if replacing else {})
            killed = stage.kill_after(draw.uniform(0, longest))
            kills, longest = kills + killed, longest * (1.01 if killed else 0.9)
            stage.check_recovery(replacing)
    report(stage, "kills at random moments", RANDOM_MOMENTS * len(stage.calls))


@each_command
def test_a_disk_that_is_really_full(stages, name, exhaustive):
    if not exhaustive or os.geteuid():
        pytest.skip("needs `make test-all-faults` as root")
    stage = stages(name)
    pages = sum(-(-len(content) // PAGE) for content in stage.fresh.values() if content)

    def mount(options):
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", stage.place], check=True)

    mount("size=100m")
    try:
        free_pages = sorted({pages * step // DISK_SIZES for step in range(DISK_SIZES)} | {pages - 1})
        for replacing in stage.calls:
            for free in free_pages:
                stage.restore(stage.earlier if replacing else {})
                disk = os.statvfs(stage.place)
                with open(stage.place / "filler", "wb") as filler:
                    os.unlink(filler.name)
                    mount(f"remount,size={(disk.f_blocks - disk.f_bfree + free + 1) * PAGE}")
                    os.write(filler.fileno(), b"0")  # a size of 0 would mean no limit
                    outcomes = stage.attempt()
                assert any(status for status, _ in outcomes) or replacing
                check_full_disk(stage, replacing, outcomes, lambda: mount("remount,size=100m"))
    finally:
        subprocess.run(["umount", stage.place], check=True)
    report(stage, "full disks", len(free_pages) * len(stage.calls))
