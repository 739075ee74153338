import pytest

from tests.recorded.library import Library
from tests.workspace.conftest import reopen

__all__ = ["reopen"]


@pytest.fixture
def library(project, reopen):
    return Library(project, reopen)
