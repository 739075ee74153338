"""Finds the value that one component provides to those below it, as in React's, Vue's and Svelte's contexts.

The code that asks for such a value does not import the code that provides it. So each provider is listed in the
project's index, under its key as that is written. This part cannot be a pack's, since packs do not affect parsing.
"""

from collections.abc import Iterable, Iterator
from zlib import crc32

from graphlin.core.facts.expressions import Attribute, Expression, Name, Record, Text
from graphlin.core.facts.file import TEST_KINDS, Call
from graphlin.core.link import containers
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Foreign, Site, Values, one_of

_CALLS = frozenset({"provide", "setContext"})


def provider_keys(calls: Iterable[Call]) -> list[str]:
    """The keys of the index under which a file with these calls is listed."""
    return sorted({listed for key, _ in _provisions(calls) if (listed := _index_key(key))})


def provided_values(evaluator: Evaluator, site: Site) -> Values:
    """The values that the product provides under the context or key which is a call's first argument."""
    project, keys = evaluator.project, evaluator.calls.argument(site, 0)
    if not (wanted := _identities(keys)):
        return ()
    makers = {each.site.file.path for each in keys if type(each) is Foreign and each.site}
    listed = project.lookup(key) if (key := _index_key(site.call.arguments[0])) else ()
    files = filter(None, map(project.file, sorted({*makers, *listed})))
    return one_of(
        [
            evaluator.evaluate(file, value)
            for file in files
            if file.kind not in TEST_KINDS
            for given, value in _provisions(project.whole(file).calls)
            if wanted & _identities(evaluator.evaluate(file, given))
        ]
    )


def _provisions(calls: Iterable[Call]) -> Iterator[tuple[Expression | None, Expression | None]]:
    """The key and the value of each call such as `provide(key, value)` or `<Key.Provider value={value}>`."""
    for call in calls:
        if call.name in _CALLS and len(call.arguments) == 2:
            yield call.arguments[0], call.arguments[1]
        elif call.name.endswith(("Provider", "Context")) and call.arguments:
            tag, properties = call.callee, call.arguments[0]
            if type(properties) is Record and "value" in properties.keys:
                key = tag.base if type(tag) is Attribute and tag.name == "Provider" else tag
                yield key, properties.values[properties.keys.index("value")]


def _index_key(key: Expression | None) -> str:
    written = key.name if isinstance(key, Name | Attribute) else key.value if type(key) is Text else None
    return f"js:provider:{crc32(written.encode(errors='replace'))}" if written else ""  # Strings are never stored.


def _identities(keys: Values) -> set[Site | str | int | None]:
    """What tells keys apart: the text of a string, or the call that made a context or a symbol."""
    return {each.site if type(each) is Foreign else containers.constant((each,)) for each in keys} - {None}
