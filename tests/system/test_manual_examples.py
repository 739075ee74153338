"""The worked examples on routes, requests and settings print what the manual says, and need their packs to."""

import re
from pathlib import Path

import pytest

from tests.extraction.cases import describe
from tests.support.linking import Mapped

DOCS = Path(__file__).parents[2] / "docs"
FILE = re.compile(r"^```\w+\n((?:#|//) (\S+)\n.*?)^```$", re.MULTILINE | re.DOTALL)
PRINTED = re.compile(r"`([^`\n]+)` (?:then )?prints[^\n]*\n\n```text\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PACK_PAGES = ("packs/routes.md", "packs/requests.md", "packs/settings.md")


def files_on(page):
    return {path: text for text, path in FILE.findall((DOCS / page).read_text())}


def edges(files, pack):
    return describe(Mapped(files, packs={"pack.toml": pack}), "system edges")


def pack_on(page):
    return next(text for path, text in files_on(page).items() if path.startswith("tools/"))


@pytest.mark.parametrize("page", ["system.md", "system/routes.md", *PACK_PAGES])
def test_an_example_prints_what_the_page_shows(project, page):
    project.write(files_on(page))
    examples = PRINTED.findall((DOCS / page).read_text())
    assert examples
    for command, shown in examples:
        assert project.run(*command.split()).stdout == shown


@pytest.mark.parametrize("page", PACK_PAGES)
def test_an_example_gives_no_certain_edge_without_its_pack(page):
    assert [edge for edge in edges(files_on(page), "") if " calls " in edge and not edge.endswith("?")] == []


def test_a_router_of_a_new_framework_is_followed_into_a_function_under_any_name():
    files = {
        "server.py": "from lantern import Lantern\nfrom health import attach\nshop = Lantern('shop')\nattach(shop)\n",
        "health.py": "import lantern\ndef attach(site: lantern.Lantern):\n    @site.get('/up')\n    def up(): ...\n",
    }
    files["server.py"] += "from lantern import Blueprint\nadmin = Blueprint('a', url_prefix='/a')\n"
    files["server.py"] += "attach(admin)\nshop.blueprint(admin)\n"
    assert edges(files, pack_on("packs/routes.md")) == [
        "route:project/GET /a/up calls -> health.py#attach.up",
        "route:project/GET /up calls -> health.py#attach.up",
    ]


@pytest.mark.parametrize(
    ("page", "name", "source", "edge"),
    [
        (
            "packs/requests.md",
            "acme_http",
            "class ServiceClient:\n    def post_json(self, path): ...\n",
            "shop/checkout.py#pay calls -> service:billing",
        ),
        (
            "packs/settings.md",
            "acme_config",
            "def setting(name): ...\ndef join(*parts): ...\n",
            "shop/stock.py#count calls -> service:stock",
        ),
        (
            "packs/routes.md",
            "lantern",
            "class Lantern: ...\nclass Blueprint: ...\n",
            "route:project/GET /api/users/{id} calls -> users.py#show_user",
        ),
    ],
)
def test_the_same_rules_match_a_library_that_is_in_the_project(page, name, source, edge):
    files = files_on(page)
    path = f"shop/{name}.py" if "compose.yaml" in files else f"{name}.py"
    library = f'[[library]]\nname = "{name}"\nfiles = ["{path}"]\n'
    assert edge in edges(files | {path: source}, pack_on(page) + library)


def test_a_pack_describes_routes_that_come_from_where_files_lie():
    files = {
        "package.json": '{"name": "site", "scripts": {"start": "nitro"}, "dependencies": {"nitro": "3"}}',
        "server/routes/items/[id].ts": "export default function item() {}\n",
    }
    pack = '[[routes.files]]\nfolders = ["server/routes"]\ndependencies = ["nitro"]\nexports = ["default"]\n'
    assert edges(files, pack) == ["route:site/ANY /items/{id} calls -> server/routes/items/[id].ts#item"]
