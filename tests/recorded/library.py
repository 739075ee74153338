"""A small project in an open workspace, and short ways to write facts about it."""

import json

from graphlin.workspace.usecases import NoParams
from graphlin.workspace.usecases.facts import FACTS
from tests.support.usecases import act, ask

PRICES = """\
def total(order):
    if not order.lines:
        return 0
    return sum(line.price for line in order.lines)


def refund(order):
    if order.is_final:
        return 0
    return total(order)
"""
FILES = {"shop/prices.py": PRICES, "shop/tax.py": "def rate():\n    return 1.2\n", "README.md": "Prices are net.\n"}
SUM = "return sum(line.price for line in order.lines)"


def anchor(snippet=SUM, path="shop/prices.py", line=None, end=None):
    return {"path": path, "snippet": snippet, "start_line": line, "end_line": end or line}


def entity(name="Net", *anchors, kind="invariant", **rest):
    return {"kind": kind, "name": name, "anchors": list(anchors) or [anchor()], **rest}


def relationship(source, relation, target, *anchors, **rest):
    return {"source": source, "relation": relation, "target": target, "anchors": list(anchors) or [anchor()], **rest}


EVERY_SORT = {
    "entities": [
        {"kind": "boundary", "name": "Money", "members": ["path:shop/**", "Net"], "confidence": "high"},
        entity(description="Totals leave tax out."),
    ],
    "relationships": [relationship("Net", "guards", "total", confidence="low")],
    "descriptions": [{"node": "refund", "description": "Pays back the total."}],
    "flows": [{"name": "Refund", "steps": [{"node": "refund", "label": "asks"}, {"node": "total"}]}],
    "perspectives": [{"name": "Finance", "members": ["Money", "Refund"]}],
}


class Library:
    def __init__(self, project, reopen):
        self.project, self._reopen = project.write(FILES), reopen
        self.restart()

    def restart(self):
        self.workspace = self._reopen()
        self.workspace.refresh()

    def edit(self, files):
        self.project.write(files)
        self.workspace.refresh(list(files))

    def record(self, origin="agent", **facts):
        return act(self.workspace, "record", {"facts": facts, "origin": origin})

    def confirm(self, *ids, dry_run=False):
        return act(self.workspace, "confirm", {"ids": ids, "dry_run": dry_run})

    def facts(self):
        return {fact.id: fact for fact in FACTS.run(self.workspace, NoParams())}

    def snapshot(self):
        return self.workspace.read(lambda view: view.graph.snapshot())

    def node(self, id):
        return self.workspace.read(lambda view: view.graph.node(id))

    def place(self, id="invariant:Net"):
        """`path:line`, or `stale`."""
        node = self.node(id)
        return "stale" if node.validity == "stale" else f"{node.evidence[0].path}:{node.evidence[0].start_line}"

    def stale(self):
        return {fact.title: fact.stale for fact in self.facts().values() if fact.stale}

    def export(self):
        return json.loads(ask(self.workspace, "facts", {"export": True}))
