"""The limits on a single node or edge, which the Rust and the Python reducer both enforce."""

from attrs import frozen

from graphlin.model.graph import Basis, Element, Kind, Node, Relation

MAX_TEXT_LENGTH = 16_384
"""The most characters in any one string: room for the longest path that a system allows, and a long name."""

MAX_ITEMS = 4_096
"""The most entries in one element's evidence, `member_of` or `details`."""


@frozen
class Schema:
    """The allowed enum values and limits, as they are passed to the Rust reducer."""

    kinds: tuple[str, ...] = tuple(Kind)
    relations: tuple[str, ...] = tuple(Relation)
    bases: tuple[str, ...] = tuple(Basis)
    max_text_length: int = MAX_TEXT_LENGTH
    max_items: int = MAX_ITEMS


def is_within_bounds(element: Element) -> bool:
    texts = [element.id, *element.member_of, *element.details, *element.details.values()]
    if isinstance(element, Node):
        texts += (element.name, element.parent or "", element.path or "")
    else:
        texts += (element.source, element.target)
    for evidence in element.evidence:
        texts += (evidence.path, evidence.hash or "")
    most_items = max(len(element.evidence), len(element.member_of), len(element.details))
    return element.id != "" and max(map(len, texts)) <= MAX_TEXT_LENGTH and most_items <= MAX_ITEMS
