import re
import struct
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.viewer.live import FILES

HOSTILE = "<!--<script>.py"


def saved(viewer, name):
    with viewer.page.expect_download() as download:
        viewer.button(name).click()
    return download.value.path().read_bytes()


def test_the_map_saves_as_svg_and_png(live, viewer):
    viewer.button("Save").click()
    svg = ElementTree.fromstring(saved(viewer, "Save as SVG"))
    texts = {"".join(text.itertext()) for text in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert {"api", "core", "store", "uses ×4"} <= texts
    assert not re.search(r"var\(|color\(", ElementTree.tostring(svg, encoding="unicode"))

    png = saved(viewer, "Save as PNG")
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (2 * int(svg.get("width")), 2 * int(svg.get("height")))


def test_the_exported_page_works_offline_and_holds_source_only_if_asked(project, viewer, tmp_path):
    project.write(FILES | {HOSTILE: "def f():\n    pass\n"})
    plain = project.run("export", "--format", "html").stdout
    assert "order.sum" not in plain
    assert str(project.root) not in plain

    for text, evidence in ((plain, "Source lines are hidden"), (with_source(project), "return order.sum * rate()")):
        file = tmp_path / f"{len(text)}.html"
        file.write_text(text)
        viewer.context.set_offline(True)
        viewer.open(file.as_uri())
        expect(viewer.box(f"module:{HOSTILE}")).to_be_visible()
        viewer.box("module:core/prices.py").dblclick()
        viewer.box("function:core/prices.py#total").click()
        expect(viewer.inspector).to_contain_text(evidence)

    viewer.page.get_by_role("combobox", name="Search").fill("test_place")
    viewer.page.get_by_role("option").click()
    expect(viewer.box("function:tests/test_orders.py#test_place")).to_be_visible()

    project.run("policy", "display_evidence", "off")
    assert "privacy" in project.run("export", "--format", "html", "--with-source", status=2).stderr


def with_source(project):
    return project.run("export", "--format", "html", "--with-source").stdout
