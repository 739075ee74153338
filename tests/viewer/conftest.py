import pytest

from tests.support.browser import chromium, viewer
from tests.viewer.live import Live

__all__ = ["chromium", "viewer"]


@pytest.fixture
def live(project, viewer):
    return Live(project, viewer)
