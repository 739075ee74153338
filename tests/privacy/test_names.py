"""Files are parsed as they are written, and no secret in them becomes a name on the map or in the stored facts."""

import pytest
from msgspec import Struct
from msgspec.structs import asdict

from graphlin.core.facts.expressions import Record, Template, Text
from graphlin.core.link.project import ProjectView
from graphlin.core.privacy import redact_name
from tests.extraction.cases import describe
from tests.privacy.samples import FILES, SAMPLES, leaked
from tests.support.linking import Mapped, facts_of

KEY, OTHER_KEY = "q7Zr2Kx9Vb4Nm1Lp8Tc3Hd6Ws5", "Xw3Jf8Qa1Zs6Ed4Rc9Tv2Gb7Yh"
EXPRESS = "const app = require('express')();\nfunction handle() {}\napp.listen(80);\n"
_READ_FROM_THE_FILE = {(Text, "value"), (Template, "pieces"), (Record, "keys")}


def stored_part(value):
    """A file's tables without the fields that hold its strings, which are read from the file again."""
    if isinstance(value, Struct):
        fields = asdict(value).items()
        return [stored_part(each) for name, each in fields if (type(value), name) not in _READ_FROM_THE_FILE]
    if isinstance(value, dict):
        return [*value, *map(stored_part, value.values())]
    return list(map(stored_part, value)) if isinstance(value, tuple | list) else value


def names(mapped, kind):
    return sorted(node.name for node in mapped.content[0] if node.kind == kind)


def test_the_samples_are_many_and_are_all_read():
    assert len(SAMPLES) >= 72
    assert all(facts_of(path, text).line_count for path, text in SAMPLES.values())
    assert all(leaked(text) for _, text in SAMPLES.values())


def test_no_password_is_among_the_stored_facts():
    for path, text in SAMPLES.values():
        facts = facts_of(path, text)
        if facts.settings:
            facts.settings, facts.provides = {}, [key for key, _ in facts.provides]
        assert not leaked(repr(stored_part(facts)))


def test_no_password_is_in_what_linking_reads_or_gives(monkeypatch):
    views, make = [], ProjectView.__init__
    monkeypatch.setattr(ProjectView, "__init__", lambda view, *given: (make(view, *given), views.append(view))[0])
    word = next(iter(SAMPLES))
    users = "export interface Users { [word: string]: number }\nexport const a = {}, b: Users = load();\n"
    reader = f"import * as all from './users';\nall.a['{word}'].f(); all.b['{word}'].f(); all['{word}'].f();\n"
    mapped = Mapped(FILES | {"users.ts": users, "reader.ts": reader})
    assert "rates.acme.io" in names(mapped, "external")
    assert {"POST /hook/REDACTED", "POST /hook/{HOOK_SECRET}", "GET /export"} <= {*names(mapped, "route")}
    assert not leaked(repr([mapped.content, [view.reads for view in views]]))


def test_no_password_is_in_what_commands_print(project):
    project.write(FILES)
    exports = [("export", "--format", format) for format in ("json", "mermaid", "dot", "html")]
    for command in (("scan", "--gaps"), *exports):
        done = project.run(*command)
        assert done.stdout
        assert not leaked(done.stdout + done.stderr)


def test_a_route_is_not_redacted_for_the_name_that_it_is_given_to():
    code = """
        const paths = { resetPassword: "/resetPassword", apiToken: "/apiToken", changePassword: "update-password" };
        app.post(paths.resetPassword, handle);
        app.post(`/v2${paths.apiToken}`, handle);
        app.post(`/me/${paths.changePassword}`, handle);
    """
    expected = ["POST /me/update-password", "POST /resetPassword", "POST /v2/apiToken"]
    assert names(Mapped({"app.js": EXPRESS + code}), "route") == expected


def test_routes_that_differ_only_in_their_secrets_stay_apart():
    code = f"app.post('/hook/{KEY}', handle);\napp.post('/hook/{OTHER_KEY}', handle);\n"
    assert names(Mapped({"app.js": EXPRESS + code}), "route") == ["POST /hook/REDACTED", "POST /hook/REDACTED-2"]


def test_a_setting_named_as_a_key_may_name_a_topic_and_a_password_names_no_service():
    compose = """
        services:
          app: {build: ., environment: {QUEUE_KEY: jobs, DB_CONNECTION_PASSWORD: postgres}}
          postgres: {image: postgres}
          cache: {image: redis}
    """.replace("\n        ", "\n")
    code = "import os, redis\nos.getenv('DB_CONNECTION_PASSWORD')\nredis.Redis().publish(os.getenv('QUEUE_KEY'), 1)\n"
    mapped = Mapped({"compose.yaml": compose, "app.py": code})
    assert names(mapped, "topic") == ["jobs"]
    assert not any("postgres" in line for line in describe(mapped, "system view"))


def test_a_password_in_an_address_is_no_evidence_of_where_it_leads():
    compose = (
        "services:\n  db: {image: postgres}\n  app:\n    build: .\n    environment:\n      W: a/b#c\n      H: db\n"
    )
    url = "postgres://app:{os.getenv('W')}@{os.getenv('H')}/shop"
    code = f'import os, psycopg\npsycopg.connect(f"{url}").execute("SELECT 1 FROM votes")\n'
    edges = Mapped({"compose.yaml": compose, "app.py": code}).content[1]
    (read,) = (edge for edge in edges if edge.target == "table:db/votes")
    assert [item.start_line for item in read.evidence if item.path == "compose.yaml"] == [7]


@pytest.mark.parametrize("value", ["$PREFIX", "${PREFIX}", "{{ prefix }}", "<your prefix>", ""])
def test_a_placeholder_in_a_setting_is_not_taken_for_its_value(value):
    files = {"compose.yaml": f"services:\n  app: {{build: ., environment: {{PREFIX: '{value}'}}}}\n"}
    code = "app.get(`${process.env.PREFIX || '/api'}/users`, handle);\n"
    assert names(Mapped(files | {"app.js": EXPRESS + code}), "route") == ["GET /api/users"]


def test_a_subscript_may_mean_a_key_that_is_computed():
    code = "import { OP } from './op';\nfunction a() {}\nfunction b() {}\nconst on = { '=': a, [OP]: b };\non[OP]();\n"
    edges = Mapped({"app.js": code, "op.js": "export const OP = 'like';\n"}).content[1]
    assert [edge.target for edge in edges if edge.relation == "calls"] == ["function:app.js#b"]


def test_prose_names_no_route_table_or_topic():
    code = """
        app.get("the list of users", handle);
        require("pg").Pool().query("Select a choice from the list");
        require("redis").createClient().publish("Hello, world", 1);
    """
    mapped = Mapped({"app.js": EXPRESS + code})
    assert [names(mapped, kind) for kind in ("route", "table", "topic")] == [[], [], []]


def test_a_property_is_followed_whether_or_not_it_is_quoted():
    code = "function a() {}\nfunction b() {}\nconst on = make();\non['x'] = a;\non.y = b;\non.x();\n(0, on['y'])();\n"
    called = {edge.target for edge in Mapped({"app.js": code}).content[1] if edge.relation == "calls"}
    assert called == {"function:app.js#a", "function:app.js#b"}


@pytest.mark.parametrize(
    "name", ["/reset-password/{token}", "/users/:id?", "auth:token:refresh", "AspNetUserTokens", "./logo.svg?raw"]
)
def test_a_harmless_name_stays(name):
    assert redact_name(name) == name
