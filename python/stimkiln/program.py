"""Calling the stimkiln program, which alone knows the networks and reads and fetches checkpoints."""

import os
import subprocess
import sys

StrPath = str | os.PathLike[str]
BAD_INPUT = 2


class InputError(ValueError):
    """A fault in a file or an argument. The message names it and the remedy."""


def call(*arguments: object, program: StrPath = "stimkiln") -> str:
    """Runs a command and gives its standard output. Its notes and warnings go to standard error."""
    try:
        result = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
    except OSError as cause:
        raise InputError(
            f"cannot run {os.fspath(program)}: {cause.strerror}. Put stimkiln on the PATH, or give its path as program"
        ) from cause
    if result.returncode:
        kind = InputError if result.returncode == BAD_INPUT else ChildProcessError
        message = result.stderr.strip().removeprefix("stimkiln: ")
        raise kind(message or f"{os.fspath(program)} ended with status {result.returncode}")
    sys.stderr.write(result.stderr)
    return result.stdout
