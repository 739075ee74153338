"""A mistake in `graphlin.toml` is named by `doctor`, also when no daemon can start."""

import pytest

from graphlin.install.doctor import diagnose


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("layer = []", "unknown key 'layer'"),
        ("layers = 1", "needs a list for `layers`"),
        ('[checks]\ntests = "pytest"', "needs a list of words"),
        ('packs = ["own.toml"]', "names the pack own.toml"),
    ],
)
def test_the_doctor_names_a_mistake_with_its_remedy(project, monkeypatch, config, cause):
    monkeypatch.setattr("graphlin.install.doctor.HOSTS", {})
    project.write({"graphlin.toml": config, "own.toml": "[[http.reqest]]"})
    [finding] = [finding for finding in diagnose(project.located) if finding.check == "config"]
    assert finding.level == "problem" and cause in finding.message and finding.remedy
