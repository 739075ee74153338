"""Routes that are too many, or need a project's own pack, to be a Markdown case."""

import pytest

from graphlin.model.graph import Kind
from tests.support.linking import Mapped

SANIC = """
languages = ["python"]

[[routes.router]]
on = ["sanic"]
calls = ["Sanic"]
application = "sanic"

[[routes.route]]
on = ["sanic.*"]
calls = ["get"]
"""


def routes_of(mapped):
    return {node.name for node in mapped.content[0] if node.kind is Kind.ROUTE}


@pytest.mark.parametrize(
    ("key", "written", "drawn"),
    [
        ("", "/<id:int>/<rest:path>/<slug:str>/<code:[A-Z]{3}>", "/{id}/{rest}/{slug}/{code}"),
        ("", "/<int:id>/<path:path>/<uuid:slug>/<year:born>", "/{id}/{path}/{slug}/{born}"),
        ('parameters = "name-first"', "/<day:ipv4>/<file:ext=jpg|png>/a/:b", "/{day}/{file}/a/:b"),
    ],
)
def test_a_parameter_is_named_by_its_name_and_not_its_type(key, written, drawn):
    source = f'from sanic import Sanic\napp = Sanic("a")\n@app.get("{written}")\ndef show(request): ...\n'
    assert routes_of(Mapped({"app.py": source}, packs={"sanic.toml": SANIC + key})) == {f"GET {drawn}"}


def nested_routers(depth, prefixes):
    made = "".join(f"const r{level} = express.Router();\n" for level in range(1, depth + 1))
    mounted = "".join(f"r{level}.use({prefixes}, r{level + 1});\n" for level in range(depth))
    return {"app.js": f'import express from "express";\nconst r0 = express();\n{made}{mounted}r{depth}.get("/x", f);'}


def test_routers_may_be_nested_deeply_and_mounted_often():
    assert routes_of(Mapped(nested_routers(30, '"/a"'))) == {f"GET {'/a' * 30}/x"}
    mapped = Mapped(nested_routers(5, '["/a", "/b"]'))
    assert len(routes_of(mapped)) == 32
    assert not mapped.gaps["app.js"].limits


def test_a_router_with_too_many_paths_is_reported():
    mapped = Mapped(nested_routers(12, '["/a", "/b"]'))
    assert len(routes_of(mapped)) == 200
    assert "over 200 places at which one router is mounted" in mapped.gaps["app.js"].limits
