"""Lexical scopes, and which bindings of a variable can reach each use of it."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from graphlin.core.facts.expressions import MODULE, Expression, Name
from graphlin.core.limits import Limit

REACHING = Limit(500, "assignments that may reach one use of a variable")

Arm = TypeVar("Arm")


class Variable:
    """A variable during the walk, with the bindings that can reach the code being walked."""

    __slots__ = ("declared", "elsewhere", "hoisted", "is_shared", "reaching", "replaced", "uses")

    def __init__(self, declared: Expression | None, hoisted: bool) -> None:
        self.declared = declared
        self.hoisted = hoisted
        self.reaching: tuple[int, ...] = ()
        self.elsewhere: tuple[int, ...] = ()
        """Bindings made by other functions, which may have run at any time."""
        self.uses: list[Name] = []
        self.replaced: tuple[tuple[int, int], ...] = ()
        """Each binding that a later one replaced, with that later one."""
        self.is_shared = False
        """Whether several names stand for it, since they hold one list or object."""

    @property
    def final(self) -> tuple[int, ...]:
        return self.reaching + self.elsewhere


Narrowing = tuple[Variable, int, tuple[int, ...]]
"""A variable, the binding that says more of its type for a while, and those that reached it before."""


class Scope:
    """The variables of one block, function, class or module."""

    __slots__ = ("is_class", "owner", "parent", "variables")

    def __init__(self, parent: "Scope | None", owner: int, is_class: bool = False) -> None:
        self.parent = parent
        self.owner = owner
        self.is_class = is_class
        """A class's body is invisible to the functions inside it."""
        self.variables: dict[str, Variable] = {}


class Scopes:
    """Resolves names as a file is walked. Uses that depend on later code wait for `finish`."""

    def __init__(self, hoisting: bool) -> None:
        self.module = self.current = Scope(None, MODULE)
        self._hoisting = hoisting
        """Whether a local variable's scope includes the code above its declaration."""
        self._before_arm: dict[Variable, tuple[int, ...]] | None = None
        self._waiting_uses: list[tuple[Name, Scope, Variable | None]] = []
        self._waiting_assignments: list[tuple[str, Scope, int]] = []

    @property
    def is_in_branch(self) -> bool:
        return self._before_arm is not None

    def open(self, owner: int | None = None, is_class: bool = False) -> None:
        """Start a nested scope: a plain block or, given `owner`, the body of that function or class."""
        self.current = Scope(self.current, self.current.owner if owner is None else owner, is_class)

    def close(self) -> Scope:
        closed = self.current
        self.current = closed.parent or closed
        return closed

    def body(self) -> Scope:
        """The outermost scope of the current function, class or module."""
        scope = self.current
        while scope.parent is not None and scope.parent.owner == scope.owner:
            scope = scope.parent
        return scope

    def local(self, name: str) -> Variable | None:
        scope: Scope | None = self.current
        owner = self.current.owner
        while scope is not None and scope.owner == owner:
            if (variable := scope.variables.get(name)) is not None:
                return variable
            scope = scope.parent
        return None

    def visible(self, name: str) -> Variable | None:
        """The variable that `name` means, going by the code seen so far."""
        return self.local(name) or _search(self.current, name)

    def use(self, name: str) -> Name:
        scope: Scope | None = self.current
        owner = self.current.owner
        while scope is not None and scope.owner == owner:
            if (variable := scope.variables.get(name)) is not None:
                variable.uses.append(use := Name(name, owner, variable.reaching))
                return use
            scope = scope.parent
        use = Name(name, owner)
        self._waiting_uses.append((use, self.current, None if self._hoisting else _search(self.current, name)))
        return use

    def use_later(self, name: str) -> Name:
        """Note a use that is resolved at the end of the file, such as a forward reference to a type."""
        use = Name(name, self.current.owner)
        self._waiting_uses.append((use, self.current, None))
        return use

    def declare(self, name: str, binding: int, declared: Expression | None, hoisted: bool, scope: Scope) -> None:
        variable = scope.variables.get(name)
        hoisted = hoisted or self._hoisting or scope is self.module
        if variable is None or not hoisted or variable.is_shared:
            variable = scope.variables[name] = Variable(declared, hoisted)
        elif declared is not None:
            variable.declared = declared
        self.assign(variable, binding)

    def assign(self, variable: Variable, binding: int) -> None:
        if variable.reaching and len(variable.replaced) < REACHING.most:
            variable.replaced += ((variable.reaching[-1], binding),)
        self.rebind(variable, (binding,))

    def share(self, name: str, variable: Variable, scope: Scope) -> None:
        """Make a name stand for another's variable, so that a change made through either is seen through both."""
        scope.variables[name], variable.is_shared = variable, True

    def unshare(self, name: str) -> None:
        """Give a name its own variable again, before it is assigned another value."""
        scope: Scope | None = self.current
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        if scope is not None and (shared := scope.variables[name]).is_shared:
            own = scope.variables[name] = Variable(shared.declared, shared.hoisted)
            own.reaching, own.elsewhere = shared.reaching, shared.elsewhere

    def rebind(self, variable: Variable, bindings: tuple[int, ...]) -> None:
        if self._before_arm is not None:
            self._before_arm.setdefault(variable, variable.reaching)
        variable.reaching = bindings

    def narrow(self, variable: Variable, binding: int) -> Narrowing:
        before = variable.reaching
        self.rebind(variable, (binding,))
        return variable, binding, before

    def widen(self, narrowings: list[Narrowing]) -> None:
        for variable, binding, before in reversed(narrowings):
            if binding in variable.reaching:
                self.rebind(variable, _latest({*variable.reaching, *before} - {binding}))

    def assign_outer(self, name: str, binding: int) -> None:
        self._waiting_assignments.append((name, self.current, binding))

    def branch(self, arms: Iterable[Arm], visit: Callable[[Arm], object], exhaustive: bool = False) -> None:
        """Walk the arms of an `if` or `switch` and merge what they assign. With `exhaustive`, one arm must run."""
        outer = self._before_arm
        outcomes: dict[Variable, list[tuple[int, ...]]] = {}
        count = 0
        for arm in arms:
            before = self._before_arm = {}
            visit(arm)
            count += 1
            for variable, reaching in before.items():
                outcomes.setdefault(variable, []).append(variable.reaching)
                variable.reaching = reaching
        self._before_arm = outer
        for variable, ends in outcomes.items():
            if not exhaustive or len(ends) < count:
                ends.append(variable.reaching)
            self.rebind(variable, _latest(set().union(*ends)))

    def finish(self) -> list[tuple[Name, Variable]]:
        """Resolve the uses that waited, and list those of variables that were assigned more than once."""
        assigned, reassigned = {}, []
        for name, scope, binding in self._waiting_assignments:
            variable = _search(scope, name)
            if variable is not None and REACHING.allows(len(variable.elsewhere) + 1):
                variable.elsewhere += (binding,)
                assigned[variable] = True
        for variable in assigned:
            for use in variable.uses:
                use.bindings += variable.elsewhere
        for use, scope, captured in self._waiting_uses:
            variable = captured or _search(scope, use.name, hoisted_only=True)
            if variable is not None:
                use.bindings = variable.final
                if variable.replaced:
                    reassigned.append((use, variable))
        return reassigned


def _latest(bindings: set[int]) -> tuple[int, ...]:
    return REACHING.cut(sorted(bindings, reverse=True))[::-1]


def _search(scope: Scope | None, name: str, hoisted_only: bool = False) -> Variable | None:
    while scope is not None:
        variable = scope.variables.get(name)
        if variable is not None and not scope.is_class and (variable.hoisted or not hoisted_only):
            return variable
        scope = scope.parent
    return None
