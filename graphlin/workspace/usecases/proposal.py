"""Handles `init`, which proposes a `graphlin.toml` from the layering that the code already keeps."""

import tomllib

from attrs import frozen

from graphlin.core.govern.audit import import_tangles, module_imports
from graphlin.core.govern.rules import parse_rules
from graphlin.core.graph.index import RevisionIndex
from graphlin.model.errors import UserError
from graphlin.model.graph import is_type_only
from graphlin.workspace.usecases import NoParams, Question, View


@frozen
class ProposedRules:
    """The text of a `graphlin.toml`, with the numbers of its layers, its other rules and those that are comments."""

    text: str
    layers: int
    forbidden: int
    nearly: int


def _propose(view: View, params: NoParams) -> ProposedRules:
    # These take 70 ms to import, with `WorkspaceView`.
    from graphlin.core.govern.layering import find_layering
    from graphlin.core.render.proposal import proposal_text
    from graphlin.workspace.unread import judge_unread, unread_files

    if not view.policy.read_source:
        raise UserError("With read_source off there are no edges to learn from; run `graphlin policy read_source on`")
    index = RevisionIndex(view.graph)
    layering = find_layering(index)
    cycles = len(import_tangles(edge for edge in module_imports(index) if not is_type_only(edge)))
    rules = parse_rules(tomllib.loads(proposal_text(layering, cycles, (), ())))
    failing = {each.evidence[0].path for each in judge_unread(view, view.graph, rules, None)[0]}
    unread = [file for file in unread_files(view) if file.path in failing]
    text = proposal_text(layering, cycles, unread, view.artifacts.keys())
    nearly = len(layering.near_orders) + len(layering.one_ways) - len(rules.forbid)
    return ProposedRules(text, len(rules.layers), len(rules.forbid), nearly)


PROPOSE = Question("propose", NoParams, ProposedRules, _propose)
