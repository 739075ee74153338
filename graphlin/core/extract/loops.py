"""Tells a loop that runs until its program stops from one that retries, pages or waits for a result."""

import re
from collections.abc import Callable

from tree_sitter import Node

_STOP = r"shut|stop|cancel|quit|exit|abort|terminat|interrupt|clos(ed|ing)|running|alive|enabled"
_ENDLESS_CONDITION = re.compile(
    rf"^\(?(true|1|;)?\)?$|{_STOP}|\.is_set\(|\.Err\(\) == nil|NextTick|\.recv\(\)", re.IGNORECASE
)
_REASON_TO_STOP = re.compile(
    rf"{_STOP}|<-|\.is_set\(|(err|\.Err\(\)) != nil|!(ok|open|more)\b|(?-i:^None|^Err)\b", re.IGNORECASE
)
_STATUS_TEST = re.compile(r"[\"']|[sS]tatus")
_ONLY_PAUSE = re.compile(r"(await )?[\w.:]*(sleep|delay)\([^\n;]*", re.IGNORECASE)
_EXIT = re.compile(r"(break|return|yield)(_statement|_expression)?")
_RESTART = re.compile(r"return [\w.:\"']*(restart|respawn)[\w\"']*;?", re.IGNORECASE)
_FUNCTION = re.compile(r".*(function|lambda|closure|func_literal|async_block|method|class).*")
_BREAKABLE = re.compile(r"(for|for_in|foreach|enhanced_for|while|do|loop|\w*switch|select)_(statement|expression)")
_BRANCH = re.compile(r"if_\w+|\w+_case|match_arm|catch_clause|except_clause")
_CONDITION_LENGTH = 300

NodeText = Callable[[Node | None], str]


def is_endless(loop: Node, condition: str, text: NodeText) -> bool:
    """Whether nothing ends a loop but an error or a signal to stop or restart. `condition` is empty if it has none."""
    if len(condition) > _CONDITION_LENGTH or not _ENDLESS_CONDITION.search(condition):
        return False
    if _STATUS_TEST.search(condition) or _ONLY_PAUSE.fullmatch(
        text(loop.child_by_field_name("body")).strip("{}; \t\r\n")
    ):
        return False
    pending = [(child, False) for child in loop.named_children]
    for node, is_nested in pending:
        if _EXIT.fullmatch(node.type):
            if not ((is_nested and text(node).rstrip(";") == "break") or _RESTART.fullmatch(text(node))):
                return False
        elif not _FUNCTION.fullmatch(node.type) or node.type == "method_invocation":
            is_inner = is_nested or _BREAKABLE.fullmatch(node.type) is not None
            is_stopping = _BRANCH.fullmatch(node.type) and _REASON_TO_STOP.search(_condition_of(node, text))
            children = node.children_by_field_name("alternative") if is_stopping else node.named_children
            pending += [(child, is_inner) for child in children]
    return True


def _condition_of(branch: Node, text: NodeText) -> str:
    """The text that says when a branch is taken. A `case` that receives a value or a tick is not a signal."""
    condition = text(branch.child_by_field_name("condition") or next(iter(branch.named_children), None))
    is_work = branch.type.endswith("_case") and re.search(r"=|\.C$|After\(|Tick", condition)
    return "" if is_work else condition[:_CONDITION_LENGTH]
