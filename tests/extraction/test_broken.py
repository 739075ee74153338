"""On a first scan too, an unclosed bracket puts nothing under a wrong parent."""

import re

import pytest

from tests.extraction.cases import describe
from tests.support.linking import Mapped

CLASS = """class Shop {
    void open(int[] hours) {
        try {
            if (hours[0] > 0) {
                ring(hours[1]);
            } else {
                ring(0);
            }
        } catch (Exception cause) {
            ring(1);
        }
    }

    void ring(int times) {
        open(null);
    }
}
"""
SOURCES = {
    "Shop.java": CLASS,
    "Shop.cs": CLASS,
    "shop.ts": re.sub(r"void |int(\[\])? |Exception ", "", CLASS),
    "shop.py": """class Shop(Base):
    def open(self, hours):
        if min(hours[0]):
            self.ring(hours[1])

    def ring(
        self,
        times,
    ):
        self.open([times])
""",
    "shop.go": """package shop

type Shop struct{}

func (s Shop) open(hours []int) {
\tif len(hours) > 0 {
\t\ts.ring(hours[1])
\t}
}

func (s Shop) ring(times int) {
\ts.open(nil)
}
""",
    "lib.rs": """struct Shop;

impl Shop {
    fn open(&self, hours: &[u8]) {
        if hours.len() > 0 {
            self.ring(hours[1]);
        }
    }

    fn ring(&self, times: u8) {
        self.open(&[times]);
    }
}
""",
}


def breakages(source):
    for closer in re.finditer(r"[)\]}]", source):
        yield source[: closer.start()] + source[closer.end() :]
    for line in re.finditer(r"^(\s+).*ring\(hours.*\n", source, re.MULTILINE):
        for typed in ("draft(a,", "draft(inner({", "draft = [1,"):
            yield f"{source[: line.end()]}{line[1]}{typed}\n{source[line.end() :]}"


def ids(mapped):
    nodes, edges, _ = mapped.content
    return {each.id for each in (*nodes, *edges)}


@pytest.mark.parametrize("path", SOURCES)
def test_an_unclosed_bracket_invents_nothing_and_loses_nothing(path):
    whole = Mapped({path: SOURCES[path]})
    known, content = ids(whole), whole.content
    for broken in breakages(SOURCES[path]):
        assert ids(Mapped({path: broken})) <= known, broken
        whole.edit({path: broken})
        assert ids(whole) == known, broken
        whole.edit({path: SOURCES[path]})
        assert whole.content == content


def test_a_nul_in_a_string_or_a_comment_is_text():
    code = "// a \0 b\nfunction open() {}\nfunction shop() { open('\0', `\0`, /\0/); }\n"
    mapped = Mapped({"a.js": code, "b.js": code + "\0", "c.js": code.encode("utf-16-le")})
    assert describe(mapped, "calls") == ["a.js#shop -> a.js#open"]
    assert [path for path, gaps in sorted(mapped.gaps.items()) if "binary" in (gaps.unparsed or "")] == ["b.js", "c.js"]
