"""The HTTP interface of one daemon, which these tests share."""

import pytest

from tests.support.daemon import plain_client
from tests.support.project import ScratchProject

SOURCE = "# Größe\nfrom b import größe\n\n\ndef prüfe():\n    größe()\n"
SAVED = {
    "utf8": SOURCE.encode(),
    "bom": SOURCE.encode("utf-8-sig"),
    "crlf": SOURCE.replace("\n", "\r\n").encode(),
    "latin1": SOURCE.encode("latin-1"),
    "utf16": SOURCE.encode("utf-16"),
    "名前": SOURCE.encode(),
    "<img src=x onerror=alert(1)>": SOURCE.encode(),
}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    project = ScratchProject(tmp_path_factory.mktemp("http"))
    project.write({f"{name}.py": saved for name, saved in SAVED.items()} | {"b.py": "def größe(): pass\n"})
    yield project.start()
    project.close()


@pytest.fixture
def stranger(daemon):
    with plain_client(daemon.address) as client:
        yield client


@pytest.mark.parametrize("name", SAVED)
def test_a_file_gives_the_same_graph_and_lines_however_it_was_saved(daemon, name):
    edges = {edge["source"]: edge for edge in daemon.graph()["edges"] if edge["relation"] == "calls"}
    [evidence], [plain] = (edges[f"function:{each}.py#prüfe"]["evidence"] for each in (name, "utf8"))
    assert evidence == plain | {"path": f"{name}.py"}
    found = daemon.get("/api/ask/evidence", **evidence)
    assert (found["state"], found["first_line"], found["lines"]) == ("current", 6, ["    größe()"])


@pytest.mark.parametrize("path", ["graph", "activity", "events", "status", "ask/coverage", "absent/route"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}])
def test_no_credentials_gives_401(stranger, path, headers):
    assert stranger.get(f"/api/{path}", headers=headers).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_gives_403(daemon, headers):
    assert daemon.http.get("/api/graph", headers=headers).status_code == 403


def test_a_link_signs_in_one_browser_once(daemon, stranger):
    token = daemon.link().partition("#token=")[2]
    cookie = stranger.post("/api/auth", json={"token": token}, headers={"Origin": daemon.address}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert stranger.get("/api/graph").status_code == 200
    assert stranger.post("/api/auth", json={"token": token}).status_code == 401
    assert [stranger.post(path).status_code for path in ("/api/link", "/api/stop")] == [403, 403]


def test_only_the_viewers_files_are_served_under_a_strict_policy(stranger):
    page = stranger.get("/")
    assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert stranger.get("/", headers={"Host": "example.com"}).status_code == 403
    for path in ("/assets/%2e%2e/%2e%2e/__init__.py", "/%2e%2e%2f__init__.py", "/assets/%00"):
        assert stranger.get(path).status_code in (401, 404)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/graph?view=sideways", None),
        ("/api/graph?revision=soon", None),
        ("/api/graph?revision=99999999999999999999999", None),
        ("/api/ask/__init__", None),
        ("/api/ask/evidence?path=b.py&start_line=-1", None),
        ("/api/ask/graph", b"[1"),
        ("/api/ask/graph", b"[" * 100_000),
        ("/api/act/policy", b'{"switch": "__class__", "on": false}'),
        ("/api/act/policy", b'{"switch": "send_source", "on": true}'),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_parameters_give_400_and_the_reason(daemon, path, body):
    response = daemon.http.request("POST" if body else "GET", path, content=body)
    assert (response.status_code, ";" in response.json()["error"]) == (400, True)


@pytest.mark.parametrize("last_event_id", ["99", "-1", "soon"])
def test_an_unknown_event_id_gets_a_reset(daemon, last_event_id):
    assert next(daemon.events(last_event_id)) == ("reset", 1, {"revision": 1})
