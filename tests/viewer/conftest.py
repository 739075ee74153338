import pytest

from tests.viewer.live import Live


@pytest.fixture
def live(project, viewer):
    return Live(project, viewer)
