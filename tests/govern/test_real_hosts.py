"""The real hosts, with the test as their model, under the gate."""

import re

import pytest

from tests.govern.shop import PRICE, UPWARD, edit
from tests.support.agents import Claude, Codex, Gemini, Hermes


def break_the_rule(shop, agent):
    agent.write(str(shop.root / "domain/tax.py"), UPWARD + PRICE)


@pytest.mark.parametrize("kind", [Claude, Hermes, Codex, Gemini])
def test_an_agent_that_breaks_a_rule_is_sent_back_mends_it_and_stops(shop, kind):
    host = kind(shop)
    shop.run("install", host.name, "--gate", "--no-mcp")
    if kind is Codex:
        host.trust_hooks()
    shop.start()
    # Hermes is often started at home, and names the files that it has edited.
    with host.session(cwd=host.home if kind is Hermes else None) as agent:
        break_the_rule(shop, agent)
        assert "domain/tax.py:1: domain/tax.py depends on api/view.py" in agent.say()
        agent.edit(str(shop.root / "domain/tax.py"), UPWARD.strip(), "RATE = 2")
        assert agent.say() is None
    shop.run("check")


def test_without_the_gate_it_stops_unhindered(shop):
    host = Claude(shop)
    shop.run("install", host.name, "--no-mcp")
    shop.start()
    with host.session() as agent:
        break_the_rule(shop, agent)
        assert agent.say() is None
    shop.run("check", status=1)


def test_claude_takes_a_task_through_mcp_to_review(shop, bench):
    bench.allow()
    host = Claude(shop.write({"ROADMAP.md": "## Now\n- Round prices\n## Next\n## Later\n"}))
    shop.run("install", "claude", "--gate")
    shop.start()
    with host.session() as agent:
        assert "Round prices" in agent.mcp("overview")
        opened = agent.mcp("task", action="open", title="Round", roadmap_item="round", paths=["domain/price.py"])
        [token] = re.findall(r"T1-\w+", opened)
        breach = edit("domain/price.py", "def", f"{UPWARD}def")
        assert "would break a rule" in agent.mcp("patch", token=token, edits=[breach])
        assert "Receipt" in agent.mcp("patch", token=token, edits=[edit("domain/price.py", "sum", "max")])
        assert "Task T1 (Round) is not verified" in agent.say()
        assert "tests passed" in agent.mcp("task", action="verify", id="T1")
        assert "ready_for_review" in agent.mcp("task", action="submit", id="T1")
        agent.mcp("task", action="approve", id="T1")
        assert agent.say() is None
    task = shop.json("task", "show", "T1", "--json")
    assert (task["stage"], task["agents"]) == ("ready_for_review", ["claude"])
