import pytest

from tests.support.project import ScratchProject


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run the fault tests at their full counts")


@pytest.fixture
def soak(request):
    """Chooses between a count that suits every run and the full one."""
    return lambda usual, full: full if request.config.getoption("--soak") else usual


@pytest.fixture
def project(tmp_path):
    """An empty git repository with a data folder of its own. Its daemon, if any, ends with the test."""
    scratch = ScratchProject(tmp_path)
    yield scratch
    scratch.close()
