"""Finds the addresses of outside services that code holds, for when the way from them to a request is not seen."""

from collections.abc import Iterator

from graphlin.core.extract.mentions import WEB_ADDRESS
from graphlin.core.facts.expressions import MODULE, Attribute, Either, Expression, Items, Name, Record, Template, Text
from graphlin.core.facts.file import CallKind, FileFacts, Trait
from graphlin.core.facts.origin import is_inline_test
from graphlin.core.link.values import Class, Literal
from graphlin.core.system.addresses import Address, is_url_name, parse_address
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.requests.findings import HeldUrl, HttpRequest
from graphlin.core.system.requests.forms import SCREENS, is_api, is_link, is_tile_template, names_a_link
from graphlin.core.system.strings import plain, word_set, words_in

_MANY_HOSTS = 8
"""A file that holds more is a list of presets, of which a user picks one or none."""

_TEST_DATA = word_set("tests cases fixtures samples examples")

_Place = tuple[Expression | None, str, int, int]
"""An expression, the name that it is given, and the owner and line of its statement."""


def held_urls(context: FileContext) -> Iterator[HeldUrl | HttpRequest]:
    """The addresses in a file that have the form of an API's or a map's, or that are named as a request's would be."""
    file = context.file
    held: list[HeldUrl] = []
    for written, name, owner, line in _literals(file) if WEB_ADDRESS in file.mentions else ():
        for url in context.texts.of((Literal(file, written),))[:1] if written else ():
            address, origin = parse_address(plain(url)), context.origin_at(owner, line)
            if is_tile_template(address):
                yield HttpRequest(origin, "GET", url, is_guess=True)
            elif _may_be_requested(address, name, written) and not file.path.endswith(SCREENS):
                held.append(HeldUrl(origin, url, _senders(context, owner), is_api(address)))
    if len({parse_address(plain(each.url)).host for each in held}) <= _MANY_HOSTS:
        yield from held


def _may_be_requested(address: Address, name: str, written: Expression | None) -> bool:
    # A link to a post or a profile ends with its id.
    is_of_one_item = (
        type(written) is Template and not written.pieces[-1].strip("/") and "?" not in "".join(written.pieces)
    )
    is_named = is_url_name(name) and bool(address.path.strip("/{}")) and not is_of_one_item
    return (is_api(address) or is_named) and not (is_link(address) or names_a_link(name))


def _literals(file: FileFacts) -> Iterator[_Place]:
    """Each string of a file that begins like a web address, with the name of its variable, key, function or call."""
    pending = [place for place in _places(file) if not is_inline_test(file, place[2])]
    for written, name, owner, line in pending:
        if isinstance(written, Items | Record) and not _TEST_DATA.isdisjoint(words_in(name)[-1:]):
            continue
        start = written.value if type(written) is Text else written.pieces[0] if type(written) is Template else None
        if start and start.startswith(("https://", "http://", "wss://")):
            yield written, name, owner, line
        elif type(written) is Record:
            keyed = zip(written.keys, written.values, strict=True)
            pending += ((value, name if names_a_link(name) else key or name, owner, line) for key, value in keyed)
        elif isinstance(written, Either | Items):
            inner = written.options if isinstance(written, Either) else written.items
            pending += ((each, name, owner, line) for each in inner)
        elif type(written) is Template and not start:
            pending.append((written.holes[0], name, owner, line))


def _places(file: FileFacts) -> Iterator[_Place]:
    names = {at: name for name, indices in file.exports.items() for at in indices}
    names |= {store.binding: name for name, stores in file.stores.items() for store in stores}
    for index, definition in enumerate(file.definitions):
        line = definition.start_line
        names |= {at: name for name, indices in (definition.members or {}).items() for at in indices}
        yield from ((each, definition.name.rpartition(".")[2], index, line) for each in definition.returns)
        yield from ((each.default, each.name, index, line) for each in definition.parameters)
    for call in file.calls:
        used = (*call.arguments, call.callee.base if type(call.callee) is Attribute else None)
        names |= {at: each.name for each in used if type(each) is Name for at in each.bindings}
        if call.kind <= CallKind.NEW:
            name = "url" if call.name in ("super", "base") else call.name
            yield from ((each, name, call.owner, call.start_line) for each in call.arguments)
            yield from ((each, key, call.owner, call.start_line) for key, each in (call.keywords or {}).items())
    for at, binding in enumerate(file.bindings):
        yield binding.value, names.get(at, "url"), binding.owner, binding.line


def _senders(context: FileContext, owner: int) -> tuple[str, ...]:
    file = context.file
    while owner != MODULE and not file.definitions[owner].traits & Trait.CLASS:
        owner = file.definitions[owner].parent
    lineage = () if owner == MODULE else context.evaluator.members.lineage(Class(file, owner))
    return tuple(dict.fromkeys((file.path, *(each.file.path for each in lineage if type(each) is Class))))
