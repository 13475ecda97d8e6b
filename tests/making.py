"""Calling make and other tools."""

import os
import subprocess

from support import ROOT


def output(*command, cwd="/", succeeds=True, umask=-1, **environment):
    """Both of the command's streams."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        umask=umask,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout


def make(*arguments, **options):
    return output("make", *arguments, cwd=ROOT, **options)
