"""A project's own pack teaches Graphlin which of its folders are programs, and which containers are only tools."""

import pytest

from tests.extraction.cases import describe
from tests.support.linking import Mapped

CASES = {
    "project_type by dependency": (
        'dependency = "@acme/server"\ntechnology = "acme"\nkind = "service"',
        {"shop/package.json": '{"scripts": {"dev": "a"}, "dependencies": {"@acme/server": "2"}}', "shop/a.js": "a()"},
    ),
    "project_type by marker": (
        'markers = ["Acme.Sdk.*"]\nkind = "service"',
        {"src/shop.csproj": '<Project Sdk="Acme.Sdk.Host/1.0"/>', "src/A.cs": "class A {}"},
    ),
    "entry_file": ('names = ["boot"]\nsuffixes = [".py"]', {"shop/requirements.txt": "", "shop/boot.py": "pass"}),
}


@pytest.mark.parametrize("kind", CASES)
def test_a_rule_makes_a_folder_a_service(kind):
    rule, files = CASES[kind]
    mapped = Mapped(files)
    assert describe(mapped, "system nodes") == []
    mapped.edit({}, packs={"acme.toml": f"[[deployment.{kind.split()[0]}]]\n{rule}"})
    assert describe(mapped, "system nodes") == ["service:shop"]


def test_a_packs_names_are_added_to_the_built_in_ones():
    compose = "services:\n  shop: {image: a}\n  shop-smoke: {image: b}\n  cypress: {image: c}\n"
    mapped = Mapped({"compose.yaml": compose}, packs={"acme.toml": '[[deployment.names]]\ntest_services = ["smoke"]'})
    assert describe(mapped, "system nodes") == ["service:shop"]


def test_a_proxy_finds_its_targets_by_a_label():
    compose = "services:\n  edge: {image: acme/gate}\n  shop: {image: a, labels: [gate.host=shop.example]}\n"
    pack = '[[deployment.proxy]]\nname = "gate"\nlabels = ["gate.*"]'
    mapped = Mapped({"compose.yaml": compose}, packs={"acme.toml": pack})
    assert describe(mapped, "system view") == ["service:edge calls -> service:shop"]
