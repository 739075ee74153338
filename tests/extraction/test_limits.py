"""Limits are reported when they are reached, and large files are followed whole."""

from graphlin.core.limits import Limit, noting_limits
from graphlin.core.pipeline.linker import SYSTEM_GAP
from graphlin.core.system.drawing import Drawing
from tests.support.linking import Mapped


def test_a_limit_is_noted_only_when_it_is_exceeded():
    limit = Limit(2, "things")
    with noting_limits() as notes:
        assert (limit.cut("ab"), limit.allows(2), notes) == (("a", "b"), True, set())
        assert (limit.cut("abc", "a.py"), notes) == (("a", "b"), {("a.py", "over 2 things")})


def test_a_limit_in_drawing_the_system_goes_to_the_file_at_fault_until_that_is_mended(monkeypatch):
    def route(drawing, origin, runner, method, path, *rest):
        for at_fault in (origin.path, ""):
            Limit(3, "letters").cut(path, at_fault)
        return draw(drawing, origin, runner, method, path, *rest)

    draw = Drawing.route
    monkeypatch.setattr(Drawing, "route", route)
    app = "from flask import Flask\nfrom paths import PATH\napp = Flask('a')\n@app.get(PATH)\ndef f(): pass\n"
    mapped = Mapped({"app.py": app, "paths.py": "PATH = '/long'\n"})
    mapped.edit({"other.py": ""})
    assert {path: gaps.limits for path, gaps in mapped.gaps.items() if gaps.limits} == {
        "app.py": ("over 3 letters",),
        SYSTEM_GAP: ("over 3 letters",),
    }
    mapped.edit({"paths.py": "PATH = '/a'\n"})
    assert not any(gaps.limits for gaps in mapped.gaps.values())
