"""Running a command so that it goes wrong, and judging what it leaves."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from faults.commands import COMMANDS
from support import PROGRAM

SHIM = Path(PROGRAM).parent / "tests/faults/shim.so"
NEVER = 10**9


def snapshot(folder):
    """Each file's bytes, each link's text, and None for each folder."""
    found = {}
    for parent, folders, files in os.walk(folder):
        start = parent[len(str(folder)) + 1 :]
        for name in folders + files:
            path = f"{parent}/{name}"
            content = (
                os.readlink(path) if os.path.islink(path) else None if name in folders else Path(path).read_bytes()
            )
            found[os.path.join(start, name)] = content
    return found


def below(state, name):
    return {path[len(name) :]: content for path, content in state.items() if f"{path}/".startswith(f"{name}/")}


def differences(first, second):
    return sorted(path for path in first.keys() | second.keys() if first.get(path, 0) != second.get(path, 0))


def is_hidden(path):
    return "/." in f"/{path}"


def wait_for_group(process):
    """A study's steps hold its standard error too, so this ends only when they have."""
    message = process.communicate(timeout=600)[1]
    return process.returncode, message


class Stage:
    """A command's place, with the results of its two variants when nothing goes wrong."""

    def __init__(self, name, inputs, folder):
        self.name, self.command, self.inputs = name, COMMANDS[name], inputs
        self.place, self.counter = folder / "place", folder / "counter"
        self.output = self.place / self.command.output
        self.place.mkdir()
        if self.command.replaces:
            self.complete(1)
        self.earlier = snapshot(self.place)
        self.restore({})
        started = time.monotonic()
        self.calls = {False: self.count_calls()}
        self.seconds = time.monotonic() - started
        self.fresh = snapshot(self.place)
        assert self.earlier != self.fresh
        self.results = {False: self.fresh}
        if self.command.replaces:
            self.restore(self.earlier)
            self.calls[True] = self.count_calls()
            self.results[True] = snapshot(self.place)
            assert self.fresh.items() <= self.results[True].items()
        self._recovered = []

    def restore(self, state):
        for path in self.place.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        for name, content in state.items():
            (self.place / name).mkdir() if content is None else (self.place / name).write_bytes(content)

    def steps(self, variant=2, output=None):
        return self.command.steps(self.inputs, variant, output or self.output)

    def faulty(self, fault, at, nfs=False):
        """The environment for a fault."""
        self.counter.write_bytes(bytes(8))
        settings = {"LD_PRELOAD": SHIM, "FAULT_COUNTER": self.counter, "FAULT": fault, "FAULT_AT": at}
        return {key: str(value) for key, value in settings.items()} | ({"FAULT_NFS": "1"} if nfs else {})

    def start(self, step, env=None, **options):
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | (env or {})
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROGRAM, *map(str, step)], env=env, start_new_session=True, **streams, **options)

    def attempt(self, env=None, variant=2, output=None, **options):
        """Each step's status and messages."""
        return [wait_for_group(self.start(step, env, **options)) for step in self.steps(variant, output)]

    def complete(self, variant=2, env=None, output=None):
        for status, message in self.attempt(env, variant, output):
            assert status == 0, message

    def count_calls(self):
        self.complete(env=self.faulty("kill", NEVER))
        return int.from_bytes(self.counter.read_bytes(), "little")

    def kill_after(self, seconds):
        """Whether that was before the end."""
        end, killed = time.monotonic() + seconds, False
        for step in self.steps():
            process = self.start(step)
            if not killed:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(max(end - time.monotonic(), 0))
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
            killed |= wait_for_group(process)[0] == -signal.SIGKILL
        return killed

    @contextlib.contextmanager
    def paused(self, at, step=None):
        """Holds the command before a call. What it gives is filled with the status and messages afterwards."""
        process, outcome = self.start(step or self.steps()[0], self.faulty("pause", at)), []
        try:
            assert os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code == os.CLD_STOPPED
            yield outcome
        finally:
            os.killpg(process.pid, signal.SIGCONT)
            outcome.extend(wait_for_group(process))

    def check_whole(self, replacing):
        """Each folder or file that can be seen is the earlier one or the new one, and no earlier one has gone."""
        before, after, now = self.earlier if replacing else {}, self.results[replacing], snapshot(self.place)
        units = {os.path.dirname(path) for path in after if path.endswith("/.stimkiln")} or {self.command.output}
        for unit in units:
            folder, name = os.path.split(unit)
            found = below(now, unit)
            # Without an exchange of folders, or while a study is unfinished, the earlier one stands aside.
            for aside in (os.path.join(folder, f".{name}.partial/old"), os.path.join(folder, f"outdated-{name}")):
                found = found or below(now, aside)
            if not any(unit.startswith(f"{other}/") for other in units):
                assert found in (below(before, unit), below(after, unit)), (unit, differences(now, after))
        if before and "out/report" in now:
            state = before if below(now, "out/report") == below(before, "out/report") else after
            assert below(now, "out/runs") == below(state, "out/runs"), "the report is not that of the runs"
        for path in after.keys() & now.keys():
            assert is_hidden(path) or now[path] in (before.get(path), after[path]), path
        visible = {path.replace("outdated-", "") for path in now if not is_hidden(path)}
        assert visible <= before.keys() | after.keys()
        return now

    def check_recovery(self, replacing):
        """Running it again gives the same bytes as if nothing had gone wrong, and nothing else."""
        now = self.check_whole(replacing)
        if (replacing, now) in self._recovered:
            return
        for status, message in self.attempt():
            assert status == 0 or (not self.command.replaces and "already" in message), message
        assert not differences(snapshot(self.place), self.results[replacing])
        self._recovered = [*self._recovered[-7:], (replacing, now)]
