"""Parses and checks the Now, Next and Later lists of a project's `ROADMAP.md`."""

import re
from collections.abc import Sequence

from attrs import frozen

from graphlin.model.errors import UserError

ROADMAP_FILE = "ROADMAP.md"
HORIZONS = ("Now", "Next", "Later")

# "Now", "4. Now" and "Now (this quarter)", but not "Next steps".
_HEADING = re.compile(rf"[\W\d]*({'|'.join(HORIZONS)})\s*(?:[^\w\s].*)?", re.IGNORECASE)
_CHECKBOX = re.compile(r"\[([ xX])\]\s*")
_STALE_DAYS, _STALE_COMMITS, _MANY_COMMITS = 14, 3, 100


@frozen
class RoadmapItem:
    horizon: str
    text: str
    line: int
    done: bool


@frozen
class Fault:
    message: str
    line: int


@frozen
class Roadmap:
    items: Sequence[RoadmapItem]
    faults: Sequence[Fault]


def parse_roadmap(text: str) -> Roadmap | None:
    """Reads a roadmap's items and faults, such as an item listed twice. None if it has no Now, Next or Later."""
    from markdown_it import MarkdownIt  # It takes 35 ms to import, and most projects have no roadmap.

    tokens = MarkdownIt().parse(text)
    headings: dict[str, int] = {}
    items: dict[str, RoadmapItem] = {}
    faults: list[Fault] = []
    horizon, depth = "", ""
    for index, token in enumerate(tokens):
        if token.type != "inline" or not token.map:
            continue
        pieces = (" " if child.type.endswith("break") else child.content for child in token.children or ())
        words, line, opening = "".join(pieces).strip(), token.map[0] + 1, tokens[index - 1]
        if opening.type == "heading_open" and (found := _HEADING.fullmatch(words)):
            horizon, depth = found[1].capitalize(), opening.tag
            if headings.setdefault(horizon, line) != line:
                faults.append(Fault(f"has a second {horizon} heading", line))
        elif opening.type == "heading_open" and opening.tag <= depth:
            horizon = ""
        elif horizon and opening.level == 2 and tokens[index - 2].type == "list_item_open":
            box = _CHECKBOX.match(words)
            item = RoadmapItem(horizon, words[box.end() :] if box else words, line, bool(box and box[1] != " "))
            if items.setdefault(item.text.casefold(), item) is not item:
                faults.append(Fault(f"lists {item.text[:80]!r} twice", line))
    if not headings:
        return None
    faults += (Fault(f"has no {name} heading", min(headings.values())) for name in HORIZONS if name not in headings)
    if not items:
        faults.append(Fault("has no list under its headings", min(headings.values())))
    return Roadmap(list(items.values()), faults)


def staleness(commits: int, days: int) -> Fault | None:
    """Gives a fault if the roadmap has gone unchanged for too many commits or days, and otherwise None."""
    if commits >= _MANY_COMMITS or (commits >= _STALE_COMMITS and days >= _STALE_DAYS):
        return Fault(f"is stale: {commits:,} commits over {days:,} days have left it unchanged", 1)
    return None


def cited_item(roadmap: Roadmap | None, words: str) -> str:
    if roadmap is None:
        raise UserError(f"There is no {ROADMAP_FILE} with Now, Next and Later lists; cite no item")
    wanted = " ".join(words.split()).casefold()
    holding = [item.text for item in roadmap.items if wanted in item.text.casefold()]
    found = [text for text in holding if text.casefold() == wanted] or holding
    if len(found) != 1:
        choices = "; ".join(map(repr, (found or [item.text for item in roadmap.items])[:8]))
        raise UserError(f"{len(found) or 'No'} items of {ROADMAP_FILE} hold those words; choose from {choices}")
    return found[0]
