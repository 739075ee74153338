"""Whatever a configuration file holds, it is read or named as malformed, and its facts can be stored and linked."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphlin.core.facts.manifests import Manifest
from graphlin.core.privacy import redact
from graphlin.core.system.deployment.launchers import PROCESS_MANAGER
from graphlin.core.system.deployment.manifests import MANIFEST
from graphlin.core.system.deployment.pushed_images import PUSHED_IMAGES
from tests.support.linking import Mapped, facts_of

SEEDED = settings(
    max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
ODD = [
    *("${", "}", "${A:-${B}}", "$(A)", "://", "@", ":", "=", "..", "/", "../..", ".", "{{", "{}", "%"),
    *('"', "'", "\\", "[", "]", "#", "²", "9" * 30),
    *("", " ", "\n", "\t", "\ud800", "\0", "db", "http://db:80", "postgres", "jdbc:h2:", "traefik.enable"),
]
scalars = st.lists(st.sampled_from(ODD), max_size=4).map("".join) | st.none() | st.integers() | st.booleans()
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(ODD), inner, max_size=2),
    max_leaves=4,
)
POD = {
    "metadata": {"labels": {"app": "api"}},
    "spec": {
        "containers": [
            {
                "name": "api",
                "image": "api",
                "args": ["serve"],
                "envFrom": [{"configMapRef": {"name": "api"}}],
                "env": [{"name": "DB_HOST", "value": "db"}],
            }
        ]
    },
}
DOCUMENTS = {
    "compose.yaml": {
        "include": [{"path": "more.yaml"}],
        "services": {
            "api": {
                "build": {"context": "api", "dockerfile": "Dockerfile"},
                "extends": {"file": "compose.yaml", "service": "db"},
                "command": "python main.py",
                "environment": {"DB_HOST": "db"},
                "depends_on": ["db"],
                "ports": ["80:80"],
                "volumes": ["./api:/app"],
                "labels": ["traefik.enable=true"],
            },
            "db": {"image": "postgres", "hostname": "store"},
        },
    },
    "k8s/all.yaml": {
        "apiVersion": "v1",
        "kind": "List",
        "items": [
            {"kind": "Deployment", "metadata": {"name": "api"}, "spec": {"template": POD}},
            {"kind": "Service", "metadata": {"name": "api"}, "spec": {"selector": {"app": "api"}}},
            {"kind": "ConfigMap", "metadata": {"name": "api"}, "data": {"URL": "http://db"}},
            {"kind": "Ingress", "spec": {"defaultBackend": {"serviceName": "api"}}},
            {"kind": "Config", "build": {"artifacts": [{"image": "api", "context": "../api"}]}},
        ],
    },
    "api/application.yml": {"spring": {"profiles": "", "datasource": {"url": "jdbc:postgresql://db/shop"}}},
    "api/appsettings.json": {"ConnectionStrings": {"Shop": "Host=db"}, "Peers": ["http://db"]},
    "api/package.json": {"name": "api", "proxy": "http://db", "scripts": {"start": "node main.js"}, "main": "main.js"},
    "api/tsconfig.json": {"extends": "./base", "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}},
    "api/openapi.yaml": {"paths": {"/pets": {"get": {"operationId": "listPets"}}}},
}
TEXTS = {
    "api/Dockerfile": "FROM a AS b\nENV DB_HOST=db\nCOPY . /app\nEXPOSE 80\nRUN go build ./cmd\nCMD python main.py",
    "api/Procfile": "web: python main.py\nworker: celery worker",
    "api/nginx.conf": "upstream up { server db:80; }\nproxy_pass http://up;",
    "api/application.properties": "spring.datasource.url = jdbc:postgresql://db/shop",
    "api/api.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"> <ProjectReference Include="..\\b\\b.csproj" /> </Project>',
    "api/pyproject.toml": '[project]\nname = "api"',
    "api/shop.proto": "package shop; service Cart { rpc Get (A) returns (B); }",
    "api/schema.sql": "-- name: Get\nSELECT a FROM b;\nCREATE TABLE b (a int);\nALTER TABLE b RENAME TO c;",
    "api/schema.prisma": 'datasource d { provider = "mysql" }\nmodel A {\n b B[]\n @@map("a")\n}\nmodel B {\n a A[]\n}',
    "api/ShopMapper.xml": '<mapper namespace="a.B"> <select id="get"> SELECT a FROM b </select> </mapper>',
    "compose.yaml": "x: &a {image: redis}\nservices:\n  cache: *a\n  api:\n    <<: *a\n    build: api",
}
PROJECT = {"api/main.py": "import os\nos.getenv('DB_HOST')", "compose.yaml": json.dumps(DOCUMENTS["compose.yaml"])}


def places(document):
    for key in list(document) if isinstance(document, dict) else range(len(document)):
        yield document, key
        if isinstance(document[key], dict | list):
            yield from places(document[key])


@pytest.mark.parametrize("path", DOCUMENTS)
@SEEDED
@given(data=st.data())
def test_a_document_with_any_value_or_key_in_any_place(path, data):
    document = json.loads(json.dumps(DOCUMENTS[path]))
    for holder, key in data.draw(st.lists(st.sampled_from(list(places(document))), min_size=1, max_size=3)):
        if isinstance(holder, dict) and data.draw(st.booleans()):
            holder[str(data.draw(scalars))] = holder[key]
        else:
            holder[key] = data.draw(values)
    assert_survives(path, json.dumps(document))


@pytest.mark.parametrize("path", TEXTS)
@SEEDED
@given(data=st.data())
def test_a_text_with_any_words_replaced(path, data):
    words = TEXTS[path].split(" ")
    for position in data.draw(st.lists(st.integers(0, len(words) - 1), min_size=1, max_size=3)):
        words[position] = words[position][: data.draw(st.integers(0, 12))] + str(data.draw(scalars))
    assert_survives(path, " ".join(words))


@pytest.mark.parametrize("path", ["api/appsettings.json", "api/package.json", "api/tsconfig.json", "compose.yaml"])
def test_a_lone_surrogate_escape(path):
    document = json.dumps(DOCUMENTS[path])
    for word in ("Shop", "db", "api", "src"):
        assert_survives(path, document.replace(word, word + "\\ud800"))


def assert_survives(path, text):
    content = text.encode(errors="replace")
    assert facts_of(path, content).path == path
    assert any(node.id == "module:api/main.py" for node in Mapped(PROJECT | {path: content}).content[0])


def test_settings_that_each_repeat_the_next_many_times():
    environment = {f"V{level}": f"${{V{level + 1}}}" * 30 for level in range(8)}
    assert_survives("compose.yaml", json.dumps({"services": {"api": {"build": "api", "environment": environment}}}))


SECRET = "918273645"
POM = '<?xml version="1.0" encoding="UTF-8"?>\n<project>\n<artifactId>shop</artifactId>\n%s\n</project>\n'
PACKAGE = '{\n"name": "@acme/shop",\n%s\n}\n'
PYPROJECT = '[project]\nname = "shop"\n[tool.x]\n%s\n'
MANIFESTS = {
    "package.json": PACKAGE % '// For café owners.\n"dependencies": {"express": "4"},',
    "pyproject.toml": PYPROJECT % "# For café owners.",
    "Cargo.toml": '[package] # For café owners.\nname = "shop"\n[dependencies]\na = { path = "../a" }\n',
    "go.mod": 'module "example.com/shop/v2" // For café owners.\n',
    "pom.xml": POM % "<!-- For café owners. -->",
    "shop.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web">\n<!-- For café owners. -->\n</Project>\n',
}


@pytest.mark.parametrize("path", MANIFESTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_saved_on_windows_reads_the_same(path, encoding):
    facts = facts_of(path, MANIFESTS[path].replace("\n", "\r\n").encode(encoding))
    assert (facts.unparsed, MANIFEST.data(facts).name) == (None, "shop")
    assert facts.settings == facts_of(path, MANIFESTS[path]).settings


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", PACKAGE % f'"password" : {SECRET}, "x": "PASSWORD={SECRET} a"'),
        ("pyproject.toml", PYPROJECT % f"password={SECRET}"),
        ("pyproject.toml", PYPROJECT % f"db = {{ password = {SECRET} }}"),
        ("pom.xml", POM % f'<a>-Dpassword={SECRET}</a><a>-Dsecret={SECRET}</a><a b="c"/>'),
        ("pom.xml", POM % f"<!-- password={SECRET}-->"),
    ],
)
def test_a_secret_leaves_a_manifest_readable(path, text):
    facts = facts_of(path, text)
    assert (facts.unparsed, MANIFEST.data(facts).name) == (None, "shop")
    assert SECRET not in redact(text)


@pytest.mark.parametrize(
    ("path", "text", "cause", "lines"),
    [
        ("package.json", PACKAGE % "<<<<<<< HEAD", "malformed JSON", (3,)),
        ("Cargo.toml", '[package]\nname = "a"\nname = "b"\n', "malformed TOML", (3,)),
        ("shop.fsproj", "<Project>\n</project>", "malformed XML", (2,)),
        ("pom.xml", '<!DOCTYPE p [<!ENTITY a "b">]><p>&a;</p>', "XML that declares entities", ()),
    ],
)
def test_an_unreadable_manifest_names_the_cause_and_still_marks_a_project(path, text, cause, lines):
    facts = facts_of(path, text)
    assert (facts.unparsed, facts.damaged_lines, MANIFEST.data(facts)) == (cause, lines, Manifest())


def test_only_a_packages_own_keys_describe_it():
    nested = {"author": {"name": "Ada"}, "jest": {"files": []}, "config": {"start": "a"}}
    found = MANIFEST.data(facts_of("package.json", json.dumps(nested | {"name": "shop", "main": False}, indent=1)))
    assert (found.name, found.line, found.is_library, found.scripts) == ("shop", 11, False, {})


def test_a_target_that_names_no_stage_is_a_gap():
    mapped = Mapped({"compose.yaml": "services: {shop: {build: {target: live}}}", "Dockerfile": "FROM python AS dev"})
    assert mapped.gaps["compose.yaml"].limits == ("the target of a build is no stage of its Dockerfile",)


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("application.yml", "stock:\n  url:\xa0http://stock", "malformed YAML: a no-break space stands for a space"),
        ("web.yaml", "apiVersion: v1\nkind: Pod\nspec: {containers: []}", "malformed manifest: a workload has no name"),
    ],
)
def test_a_slip_that_leaves_valid_yaml_is_named(path, text, cause):
    assert facts_of(path, text).unparsed == cause


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("supervisord.conf", "[program:jobs] \n;command=node old.js\ncommand=node jobs.js all ; not old.js\nuser=a"),
        ("supervisord.conf", "[program:jobs] ; Mail.\ncommand: node\n  jobs.js all\nuser=a"),
        ("Procfile", "jobs: node jobs.js ; all # not old.js"),
        ("jobs.service", "[Service]\n  ExecStart = node \\\n jobs.js all\n"),
        (
            "pm2.config.js",
            'x = {apps: [\n// {name: "a", script: "a.js"},\n{script: "node", args: "jobs.js all", name: "jobs"}]}',
        ),
        (
            "pm2.json",
            '{"apps": [{"name": "jobs", "env": {"name": "a"}, "script": "node", "args": ["jobs.js", "all"]}]}',
        ),
        ("pm2.yml", "apps:\n# - {name: a, script: a.js}\n  - script: node\n    name: jobs\n    args: jobs.js all\n"),
    ],
)
def test_a_process_is_read_however_it_is_laid_out(path, text):
    found = PROCESS_MANAGER.data(facts_of(path, text))
    assert [(each.name, each.command) for each in found] == [("jobs", "node jobs.js all")]


def test_a_comma_in_a_default_starts_no_column():
    script = 'CREATE TABLE users (a text DEFAULT $$x, marigold$$, b text DEFAULT "x, marigold", "c" int);'
    nodes = Mapped(PROJECT | {"api/schema.sql": script}).content[0]
    assert [each.details["columns"] for each in nodes if each.name == "users"] == ["a, b, c"]


def test_a_commented_push_publishes_no_image():
    workflow = "# run: docker push acme/old\nrun: docker push acme/shop"
    assert PUSHED_IMAGES.data(facts_of(".github/workflows/ci.yml", workflow)) == ["acme/shop"]


def test_a_token_is_no_part_of_a_processs_name():
    processes = f"web: uvicorn main:app\nsync-ghp_{'a1B2' * 9}: python sync.py"
    nodes = Mapped({"Procfile": processes, "requirements.txt": "", "main.py": "", "sync.py": ""}).content[0]
    assert [each.name.lower() for each in nodes if each.name.startswith("sync-")] == ["sync-redacted"]
