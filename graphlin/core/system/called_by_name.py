"""The rule by which a pack names the functions that a language or a library runs, though no code calls them."""

from graphlin.core.system.packs.rules import Rule


class CalledByName(Rule):
    """Names that are called from outside the project. They draw no edge: an answer about such a function says so."""

    by: str = "A library"
    """Who calls them, as the subject of a sentence."""
    functions: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    inert_decorators: tuple[str, ...] = ()
    """Those that hand a function to nobody. Any other decorator may register it with a library."""
