"""The catalogue of outside services, and a project's own additions to it."""

import re
from collections import Counter
from pathlib import Path

import pytest

from graphlin.core.graph.system_view import system_view
from graphlin.core.queries.lookups import find
from graphlin.core.render.diagrams import to_dot, to_mermaid
from graphlin.core.system.vendors.catalogue import VendorCatalogue
from graphlin.core.system.vendors.libraries import VendorLibraries
from graphlin.core.system.vendors.rules import Vendor
from graphlin.model.errors import UserError
from graphlin.packs import load_rules
from tests.extraction.cases import describe
from tests.support.linking import Mapped

MANUAL = (Path(__file__).parents[2] / "docs/packs/vendors.md").read_text()
VENDORS = load_rules().all(Vendor)


def test_each_host_and_alias_leads_to_the_service_that_lists_it():
    catalogue = load_rules().derived(VendorCatalogue)
    assert [host for host, count in Counter(each.host for each in VENDORS).items() if count > 1] == []
    hosts = [(each, host.replace("*", "a")) for each in VENDORS for host in (each.host, *each.hosts)]
    assert [host for each, host in hosts if catalogue.at(host) is not each] == []
    aliases = [(each, *alias.split(": ")) for each in VENDORS for alias in each.aliases]
    words = [(each, group, word) for each, group, listed in aliases for word in listed.split()]
    assert [word for each, group, word in words if catalogue.named(group, word) is not each] == []


@pytest.mark.parametrize("language", ["python", "javascript", "go", "java", "csharp", "rust"])
def test_each_class_or_function_that_a_service_lists_leads_to_it(language):
    libraries, lost = load_rules().for_language(language).derived(VendorLibraries), []
    for vendor, entry in ((each, entry) for each in VENDORS for entry in getattr(each, language)):
        library, _, patterns = entry.partition(": ")
        for pattern in (each for each in patterns.split() or ["default"] if not each.startswith("!")):
            name = (library if pattern == "default" else f"{library}.{pattern}").replace("*", "X")
            if not (use := libraries.use(name)) or use.vendor is not vendor:
                lost.append(name)
    assert lost == []


def test_the_manuals_pack_adds_a_service_whose_words_the_diagrams_show():
    files = {
        "compose.yaml": "services: {shop: {build: .}}",
        "app.py": "import parcelpost, requests\n"
        "def ship(): parcelpost.Client().labels.create()\n"
        "def reprint(): requests.get('https://labels.parcelpost.io/1')\n",
    }
    mapped = Mapped(files, packs={"own.toml": re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[0]})
    assert describe(mapped, "system edges") == [
        "app.py#reprint calls -> external:api.parcelpost.io",
        "app.py#ship calls -> external:api.parcelpost.io",
    ]
    view = system_view(mapped.graph)
    assert "Parcelpost<br>Shipping<br>api.parcelpost.io" in to_mermaid(view.nodes, view.edges)
    assert r"Parcelpost\nShipping\napi.parcelpost.io" in to_dot(view.nodes, view.edges)
    mapped.edit({}, packs={})
    assert describe(mapped, "system edges") == ["app.py#reprint calls -> external:labels.parcelpost.io"]


@pytest.mark.parametrize(
    ("pack", "remedy"),
    [
        ('[[vendors.family]]\ngroup = "aws"\npython = ["boto"]', "needs one {}"),
        ('[[vendors.idioms]]\nlibraries = "store"', "python or javascript"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_remedy(pack, remedy):
    with pytest.raises(UserError, match=re.escape(remedy)):
        load_rules({"own.toml": pack})


def test_a_service_is_found_by_the_words_on_its_box():
    files = {"compose.yaml": "services: {shop: {build: .}}", "app.py": "from google import genai\ngenai.Client()\n"}
    assert [each.id for each in find(Mapped(files).graph, "gemini", 5).nodes] == [
        "external:generativelanguage.googleapis.com"
    ]
