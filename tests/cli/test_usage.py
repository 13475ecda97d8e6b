"""Help, and what the program makes of a command line."""

import pytest
from support import refusal, run


def test_help_describes_a_command_as_its_own_option_does():
    assert run("help", "pack").stdout == run("pack", "--help").stdout == run("--help", "pack").stdout
    assert run("help", "pack").stdout.startswith("usage: stimkiln pack ")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("help evel", "Did you mean 'eval'?"),
        ("help eval --man", "only one of"),
        ("eval set --step 3", "unknown option --step. Did you mean --steps?"),
        ("eval --step=3 set", "unknown option --step. Did you mean --steps?"),
        ("build r.yaml --dry", "unknown option --dry."),
        ("eval set --modle b", "Did you mean --model?"),
        ("build r.yaml --dry-run=no", "--dry-run=no takes no value"),
        ("build r.yaml --help=no", "--help=no takes no value"),
        ("build r.yaml -é", "unknown option -?"),
    ],
)
def test_a_slip_is_named(line, message):
    assert message in refusal(*line.split())
