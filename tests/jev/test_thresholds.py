"""From replies to claims, with no I/O."""

import json

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from graphlin.cli.demo.answers import scripted_reply
from graphlin.core.classify.candidates import Occasion
from graphlin.core.classify.decisions import rule
from graphlin.core.classify.questions import RELATIONS, architecture_request, cache_key, read_reply, screening_request
from graphlin.core.classify.scoring import Case, candidates_of
from graphlin.core.classify.screening import routed_relations, screen
from graphlin.jev.endpoint import wording
from graphlin.model.decision import DecisionResult, JevFinding, Pick
from graphlin.model.graph import Relation
from graphlin.packs import load_rules
from tests.jev.fake import WRITES
from tests.jev.samples import orders

[SAVE] = candidates_of(Case("", {"orders.py": orders()}, {}), load_rules())
CLEAR = JevFinding(0.9, role=Pick("datastore", 0.95, 0.9), support={Relation.WRITES: 0.95}, missing_context=0.02)
NESTED = """\
import shelfdb

def outer():
    shelfdb.log_in("plum")
    def inner():
        shelfdb.put(1)

def apart():
    shelfdb.get(2)
"""
CANDIDATES = candidates_of(Case("", {"a.py": NESTED}, {}), load_rules())
INTAKE = screening_request(wording(), CANDIDATES, Occasion.CHANGED, "model")


def intake(**answers):
    """Each answer is JSON text, spliced in as it is."""
    reply = scripted_reply(json.loads(INTAKE.body), lambda entity: WRITES)
    reply["answers"] |= {id: f"<{id}>" for id in answers}
    text = json.dumps(reply)
    for id, answer in answers.items():
        text = text.replace(f'"<{id}>"', answer)
    return screen(CANDIDATES, read_reply(text.encode(), INTAKE))


def noul(value):
    return f'{{"type": "noul", "noul": {value}}}'


@pytest.mark.parametrize(
    ("change", "result"),
    [
        ({}, DecisionResult.ACCEPTED),
        ({"support": {Relation.WRITES: 0.85}, "missing_context": 0.1}, DecisionResult.ACCEPTED),
        ({"support": {Relation.WRITES: 0.84}}, DecisionResult.TENTATIVE),
        ({"support": {Relation.WRITES: 0.49}}, DecisionResult.OMITTED),
        ({"support": {Relation.PUBLISHES: 1.0}}, DecisionResult.OMITTED),
        ({"support": {Relation.WRITES: 1.0}, "missing_context": 0.11}, DecisionResult.TENTATIVE),
        ({"role": Pick("datastore", 0.99, 0.59)}, DecisionResult.TENTATIVE),
        ({"role": Pick("datastore", 0.79, 0.99)}, DecisionResult.TENTATIVE),
        ({"role": Pick("unknown", 0.99, 0.99)}, DecisionResult.OMITTED),
        ({"role": Pick("mock", 0.99, 0.99)}, DecisionResult.OMITTED),
        ({"role": Pick("project_code", 0.99, 0.99), "support": {Relation.CALLS: 1.0}}, DecisionResult.OMITTED),
        ({"target": Pick("unknown", 0.99, 0.99)}, DecisionResult.TENTATIVE),
    ],
)
def test_each_gate_stands_alone(change, result):
    ruling = rule(SAVE, SAVE.entities[0], evolve(CLEAR, **change))
    assert ruling.result is result
    assert [edge.classification.value for edge in ruling.claims.edges] == [result.value] * (
        result != DecisionResult.OMITTED
    )


odds = st.floats(0, 1)


@given(
    st.builds(Pick, st.sampled_from(list(wording()["role"]["criteria"])), odds, odds),
    st.dictionaries(st.sampled_from(RELATIONS), odds),
    odds,
)
def test_no_answers_can_name_anything_or_outweigh_missing_context(role, support, missing):
    ruling = rule(SAVE, SAVE.entities[0], JevFinding(1.0, role=role, support=support, missing_context=missing))
    assert {node.name for node in ruling.claims.nodes} <= {"shelfdb"}
    assert {edge.source for edge in ruling.claims.edges} <= {SAVE.owner}
    assert missing <= 0.1 or ruling.result is not DecisionResult.ACCEPTED


@pytest.mark.parametrize("id", ["sensitive_span_0", "sensitive_names_0"])
@pytest.mark.parametrize(
    "answer",
    [
        *map(noul, ("0.9", "0.11", "-0.2", "NaN", "false", '"0"', "null", '0.9, "noul": 0.0', "1e999")),
        "null",
        '{"type": "choice", "noul": 0}',
    ],
)
def test_any_doubt_about_sensitivity_drops_the_candidate_and_those_that_overlap_it(id, answer):
    approved = intake(**{id: answer}).approved
    assert [candidate.caller for candidate, _ in approved] == ["apart"]
    body = architecture_request(wording(), list(approved), "model").body
    assert not any(word in body for word in (b"plum", b"outer", b"inner", b"log_in"))


def test_a_refused_import_drops_all_that_it_is_context_to():
    assert json.loads(INTAKE.body)["state"]["evidence"][1]["code"] == "import shelfdb"
    assert not intake(sensitive_span_1=noul(0.5)).approved


@pytest.mark.parametrize(
    ("answers", "fallback"),
    [
        ({}, None),
        ({"relevant_0": noul(0.1)}, "intake removed evidence"),
        ({"sensitive_span_0": noul(0.9)}, "intake removed evidence"),
        ({"domain_2": '{"type":"choice","choice":"api","confidence":0.2,"probabilities":{"api":1}}'}, "low confidence"),
        ({"domain_2": '{"type":"choice","choice":"new","confidence":1,"probabilities":{"new":1}}'}, "low confidence"),
        ({"domain_2": '{"type":"choice","choice":"api","confidence":1,"probabilities":{"api":0.8}}'}, "low confidence"),
        (
            {"domain_2": '{"type":"choice","choice":"mixed","confidence":1,"probabilities":{"mixed":1}}'},
            "no single domain",
        ),
    ],
)
def test_a_route_is_discarded_unless_it_is_sure_of_the_whole_bundle(answers, fallback):
    route = list(intake(**answers).approved.values())[-1].route
    assert route.fallback == fallback
    assert (routed_relations(route) == RELATIONS) == (fallback is not None)


def test_the_cache_key_follows_the_evidence_and_not_its_place():
    [moved], [edited] = (
        candidates_of(Case("", {"b.py": text}, {}), load_rules()) for text in ("\n\n" + orders(), orders("carts"))
    )
    assert cache_key(SAVE, "one") == cache_key(moved, "one")
    assert len({cache_key(SAVE, "one"), cache_key(SAVE, "other"), cache_key(edited, "one")}) == 3
