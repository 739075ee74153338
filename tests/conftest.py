import pytest
from hypothesis import HealthCheck, settings

from tests.support.browser import chromium, viewer
from tests.support.project import ScratchProject

__all__ = ["chromium", "viewer"]

# A busy machine must not fail a test.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow], derandomize=True)
settings.load_profile("untimed")


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run the fault tests at their full counts")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Many tests wait for a daemon, a browser or a host, so one more worker keeps the cores busy."""
    return (yield) + 1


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
