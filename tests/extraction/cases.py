"""Reads the Markdown cases in `cases/`, and describes a graph in their terms. See `cases/README.md`."""

import re
from dataclasses import dataclass
from pathlib import Path

from graphlin.core.graph.index import RevisionIndex
from graphlin.core.graph.system_view import system_view
from graphlin.model.graph import DEFINITION_KINDS, Classification, Kind, is_callback, is_type_only

_BLOCK = re.compile(r"^```\w*(?: +([^\n]+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_CODE = (Kind.MODULE, *DEFINITION_KINDS)


@dataclass
class Case:
    name: str
    files: dict
    expected: dict


def load_cases():
    cases = []
    for page in sorted(Path(__file__).with_name("cases").glob("*/*.md")):
        for section in re.split(r"^## ", page.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            case = Case(f"{page.parent.name}/{page.stem}: {section.partition(chr(10))[0]}", {}, {})
            for label, body in _BLOCK.findall(section):
                if label.startswith("expect "):
                    case.expected[label.removeprefix("expect ")] = sorted(filter(None, body.splitlines()))
                else:
                    case.files[label] = body
            cases.append(case)
    return cases


def describe(mapped, aspect):
    nodes, edges, gaps = mapped.content
    by_id = {node.id: node for node in nodes}
    if aspect == "gaps":
        return sorted(line for path, each in gaps.items() for line in _gaps(path, each))
    if aspect == "damage":
        return [line for line in describe(mapped, "gaps") if " damaged: " in line]
    if aspect == "system view":
        lifted = system_view(mapped.graph).edges
        return sorted(f"{edge.source} {edge.relation} -> {edge.target}{_doubt(edge)}" for edge in lifted)
    if aspect == "test edges":
        sent = (edge for edge in edges if RevisionIndex(mapped.graph).is_sent_by_test(edge))
        return sorted(f"{_name(by_id[edge.source])} -> {by_id[edge.target].name}{_doubt(edge)}" for edge in sent)
    if aspect == "type imports":
        imports = (edge for edge in edges if is_type_only(edge) and by_id[edge.source].kind is Kind.MODULE)
        ends = ((by_id[edge.source], by_id[edge.target]) for edge in imports)
        return sorted(f"{_name(source)} -> {_name(target)}" for source, target in ends if target.kind is Kind.MODULE)
    if aspect == "roles":
        modules = (node for node in nodes if node.kind is Kind.MODULE)
        return sorted(f"{node.path}: {node.details.get('role', 'product')}" for node in modules)
    if aspect == "callbacks":
        return sorted(f"{_name(by_id[it.source])} -> {_name(by_id[it.target])}" for it in edges if is_callback(it))
    if aspect == "members":
        return sorted(f"{_name(node)} in {part}" for node in nodes for part in node.member_of)
    if aspect.startswith("details "):
        key = aspect.removeprefix("details ")
        return sorted(f"{_name(node)}: {node.details[key]}" for node in nodes if key in node.details)
    if aspect.startswith("nodes "):
        return sorted(_name(node) + _doubt(node) for node in nodes if node.kind in aspect.split()[1:])
    if aspect == "definitions":
        return sorted(_definition(node) for node in nodes if node.kind in (Kind.CLASS, Kind.FUNCTION))
    if aspect == "system nodes":
        return sorted(
            _name(node) + _doubt(node) for node in nodes if node.kind not in (*_CODE, Kind.FOLDER, Kind.PACKAGE)
        )
    return sorted(
        f"{_name(by_id[edge.source])} {edge.relation + ' ' if aspect == 'system edges' else ''}-> "
        f"{_name(by_id[edge.target])}{_doubt(edge)}{' (type)' * (aspect == 'references' and is_type_only(edge))}"
        for edge in edges
        if _aspect(edge, by_id[edge.source].kind, by_id[edge.target].kind) == aspect
    )


def _aspect(edge, source, target):
    if source not in _CODE or target not in (*_CODE, Kind.FOLDER, Kind.PACKAGE):
        return "system edges"
    if edge.relation == "depends_on":
        return "references" if target in DEFINITION_KINDS else "imports"
    return str(edge.relation)


def _name(node):
    return node.id.partition(":")[2] if node.kind in _CODE else node.id


def _doubt(element):
    return " ?" if element.classification is Classification.TENTATIVE else ""


def _definition(node):
    return f"{node.id} {node.evidence[0].start_line}-{node.evidence[0].end_line}"


def _gaps(path, gaps):
    if gaps.skipped:
        yield f"{path} skipped: {gaps.skipped}"
    if gaps.unparsed:
        yield f"{path} unparsed: {gaps.unparsed}"
    yield from (f"{path} damaged: {line}" for line in gaps.damaged_lines)
    yield from (f"{path} import: {name}" for name in gaps.unresolved_imports)
    yield from (f"{path} call: {name}" for name in gaps.unresolved_calls)
