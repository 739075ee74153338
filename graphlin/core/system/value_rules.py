"""The kind of rule that says how values pass through a library's call. `docs/packs/values.md` has its keys."""

from graphlin.core.link.formulas import parse_formula
from graphlin.core.system.packs.rules import CallRule


class ValueRule(CallRule):
    """A rule for a library's call that gives back the project's own values, as a wrapper or a store's hook does."""

    gives: str = ""
    holds: str = ""
    runs: str = ""
    injects: str = ""
    passes: tuple[str, ...] = ()
    curried: bool = False

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        for formula in filter(None, (self.gives, self.holds, self.runs, self.injects, *self.passes)):
            parse_formula(formula)
