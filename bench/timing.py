"""Timing commands in turns, so that a drift in the machine's speed falls on all of them alike."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float  # of the largest process
    output: str = ""


def time_command(command: Sequence[str | Path]) -> Timing:
    # A child starts with its parent's peak memory, so the small GNU time stands between Python and the command.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        result = subprocess.run(["time", "-f", "%M", "-o", report.name, *command], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if result.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
        return Timing(seconds, int(report.read()) * 1024 / 1e6, result.stdout)


def in_turns(contenders: Mapping[str, Callable[[], Timing]], rounds: int) -> dict[str, Timing]:
    """Each contender's median time and highest peak."""
    timings: dict[str, list[Timing]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            timings[name].append(contender())
    return {
        name: Timing(statistics.median(one.seconds for one in each), max(one.peak_mb for one in each))
        for name, each in timings.items()
    }
