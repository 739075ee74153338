"""The habits that docs/architecture.md states, where a program can check them."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = {file.relative_to(ROOT).as_posix(): file.read_text() for file in (ROOT / "graphlin").rglob("*.py")}
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]


def test_no_two_classes_share_a_name():
    names = Counter(name for text in SOURCES.values() for name in re.findall(r"^class (\w+)", text, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_module_says_what_it_is_for():
    assert [path for path, text in SOURCES.items() if not ast.get_docstring(ast.parse(text))] == []


def test_no_recogniser_names_a_language():
    named = re.compile(r"""language\b[^\n]*["'](python|javascript|typescript|go|java|csharp|rust)["']""")
    assert [path for path, text in SOURCES.items() if "core/system/" in path and named.search(text)] == []


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []
