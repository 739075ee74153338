"""Reads how a call refers to its address, since `settings.gotify.url` names a service even if it has no value."""

from graphlin.core.facts.expressions import Attribute, Either, Expression, Index, Name, Record, Result, Template, Text
from graphlin.core.facts.file import FileFacts
from graphlin.core.link.reach import arguments_of
from graphlin.core.link.values import Site
from graphlin.core.system.addresses import is_url_name
from graphlin.core.system.strings import is_name


def address_name(site: Site) -> str:
    """The longest dotted name that ends like an address's, among those from which a call's arguments start."""
    file, found = site.file, [""]
    pending = [each for each in arguments_of(site.call) if each]
    for written in pending:
        names = _dotted(file, written)
        if names and is_url_name(names[-1]):
            found.append(".".join(names))
        pending += (each for each in _starts(file, written) if each and each not in pending)
    return max(found, key=len)


def _starts(file: FileFacts, written: Expression) -> tuple[Expression | None, ...]:
    """The expressions that may give the start of this one's text."""
    if type(written) is Name:
        return tuple(file.bindings[each].value for each in written.bindings)
    if type(written) is Template:
        return written.holes[:1] if written.pieces[0].endswith("://") or not written.pieces[0] else ()
    if type(written) is Either:
        return written.options
    if type(written) is Record:
        return tuple(each for key, each in zip(written.keys, written.values, strict=True) if key and is_url_name(key))
    if type(written) is Result:
        call = file.calls[written.call]
        return (call.callee.base if type(call.callee) is Attribute else None, *call.arguments[:2])
    return ()


def _dotted(file: FileFacts, written: Expression | None) -> list[str]:
    """The names in `a.b["c"].getD()`, in order."""
    names: list[str] = []
    while isinstance(written, Name | Attribute | Index | Result):
        if isinstance(written, Result):
            written = file.calls[written.call].callee
        elif isinstance(written, Index):
            names[:0] = (it.value for it in written.keys if type(it) is Text and it.value and is_name(it.value))
            written = written.base
        else:
            names.insert(0, written.name)
            written = written.base if isinstance(written, Attribute) else None
    return names
