"""ROADMAP.md: reading it, citing it, and checking it."""

import pytest

from graphlin.core.govern.roadmap import parse_roadmap
from graphlin.model.errors import UserError
from tests.govern.shop import LAYERS

ROADMAP = """# Roadmap

## 4. Now (this quarter)
- **Round** prices
  in `total`
  - a detail
- [x] Print prices

```
## Later
```

## 🔜 Next
### Money
1. [ ] Tax

Later
-----
* Refunds

## Next steps
- Not an item
"""


def findings(shop, *arguments, status=0):
    violations = shop.json("check", "--format", "json", *arguments, status=status)["violations"]
    return [(item["message"], item["evidence"][0]["start_line"]) for item in violations if item["new"]]


def test_items_are_read_however_the_lists_are_written():
    roadmap = parse_roadmap(ROADMAP)
    assert [(item.horizon, item.text, item.done) for item in roadmap.items] == [
        ("Now", "Round prices in total", False),
        ("Now", "Print prices", True),
        ("Next", "Tax", False),
        ("Later", "Refunds", False),
    ]
    assert not roadmap.faults
    assert parse_roadmap("# Plans\n\n## Next steps\n- Tax\n") is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_task_cites_one_item_by_some_of_its_words(shop, bench, encoding):
    shop.write({"ROADMAP.md": ROADMAP.replace("\n", "\r\n").encode(encoding)})
    assert bench.act("open", title="Do", roadmap_item="round")["task"]["roadmap_item"] == "Round prices in total"
    for words, cause in (("prices", "2 items"), ("Coupons", "No items")):
        with pytest.raises(UserError, match=cause):
            bench.act("open", title="Do", roadmap_item=words)


def test_check_cites_what_is_malformed(shop):
    shop.write({"ROADMAP.md": "## Now\n- Tax\n## Next\n- tax\n"})
    assert findings(shop) == [("ROADMAP.md has no Later heading", 1), ("ROADMAP.md lists 'tax' twice", 4)]
    shop.write({"graphlin.toml": LAYERS + '[audit]\nroadmap = "error"\n'}).commit()
    shop.write({"ROADMAP.md": "## Now\n- Tax\n## Next\n- tax\n## Now\n"})
    assert findings(shop, "--base", "HEAD", status=1) == [("ROADMAP.md has a second Now heading", 5)]


def test_a_roadmap_that_commits_have_left_behind_is_stale_until_it_is_edited(shop):
    for day, files in enumerate([{"ROADMAP.md": ROADMAP}, *({"notes.txt": text} for text in "abc")]):
        assert day != 3 or not findings(shop)
        shop.env["GIT_COMMITTER_DATE"] = f"2024-03-{1 + 7 * day:02}T12:00:00Z"
        shop.write(files).commit()
    assert findings(shop) == [("ROADMAP.md is stale: 3 commits over 21 days have left it unchanged", 1)]
    shop.write({"ROADMAP.md": ROADMAP.replace("Tax", "Duty")})
    assert not findings(shop)
