import pytest

from tests.govern.shop import FILES, Bench, config


@pytest.fixture
def shop(project):
    project.write(FILES | {"graphlin.toml": config()}).commit()
    return project


@pytest.fixture
def bench(shop):
    return Bench(shop)
