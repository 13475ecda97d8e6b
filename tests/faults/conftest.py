import pytest
from faults.commands import write_inputs
from faults.harness import Stage


def pytest_addoption(parser):
    parser.addoption("--all-faults", action="store_true", help="try every fault instead of a sample")


@pytest.fixture(scope="session")
def exhaustive(request):
    return request.config.getoption("--all-faults")


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="session")
def stages(inputs, tmp_path_factory):
    """Gives a command's stage, which is prepared once."""
    known = {}

    def stage_of(name):
        if name not in known:
            known[name] = Stage(name, inputs, tmp_path_factory.mktemp("stage"))
        return known[name]

    return stage_of
