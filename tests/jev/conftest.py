from contextlib import closing

import pytest

from tests.jev.fake import FakeJev


@pytest.fixture
def jev(project):
    """Every command and daemon of the project is pointed at it, so nothing can go anywhere else."""
    with closing(FakeJev()) as fake:
        project.env |= fake.env
        yield fake


@pytest.fixture
def daemon(project, jev):
    """With consent given."""
    running = project.start()
    running.post("/api/act/policy", {"switch": "send_source", "on": True, "confirmed": True})
    running.wait_idle()
    return running
