"""Infers the types that Java and C# code leaves unwritten: generic methods' type arguments and lambdas' parameters."""

from graphlin.core.facts.expressions import Defined, Expression, Index, TypeArgument
from graphlin.core.facts.file import FileFacts, Trait
from graphlin.core.languages.nominal.classes import Classes
from graphlin.core.languages.nominal.conventions import DELEGATE, FUNCTIONAL
from graphlin.core.languages.nominal.functional import lambda_input, lambda_output
from graphlin.core.languages.nominal.library import LibraryGenerics
from graphlin.core.languages.nominal.types import UNKNOWN_TYPE, Type, Types
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.values import Class, Frame, Function, Instance, Site, Values


class Inference:
    """Infers type arguments and lambda parameters from the types at a call."""

    def __init__(self, evaluator: Evaluator, classes: Classes, types: Types, library: LibraryGenerics) -> None:
        self._evaluator, self._classes, self._types, self._library = evaluator, classes, types, library

    def type_argument(self, file: FileFacts, frame: Frame, position: int) -> Values:
        """Infer a call's type argument from its receiver and plain arguments, or else from what a lambda returns."""
        site, wanted = frame.site, (frame.definition, position)
        if site is None or wanted in frame.memo:
            return frame.memo.get(wanted, ())
        frame.memo[wanted] = ()
        found: Values = ()
        for index, parameter in enumerate(file.definitions[frame.definition].parameters, frame.shift):
            declared = parameter.declared
            if found or not mentions(declared, wanted) or index >= len(site.call.arguments):
                continue
            if index < 0:
                given = self._types.of(frame.receiver) if frame.receiver else None
            elif type(site.call.arguments[index]) is not Defined:
                given = self._types.of_argument(site, site.call.arguments[index])
            elif mentions(declared := lambda_output(declared), wanted):
                given = self._library.returned_type(self._evaluator.calls.argument(site, index))
            else:
                continue
            found = self._unify(file, declared, given, wanted)
            if not found and parameter.rest and type(declared) is Index:
                found = self._unify(file, declared.keys[0], given, wanted)
        frame.memo[wanted] = found
        return found

    def _unify(
        self, file: FileFacts, declared: Expression | None, given: Type | None, wanted: tuple[int, int]
    ) -> Values:
        if given is None or given == UNKNOWN_TYPE or not mentions(declared, wanted):
            return ()
        if type(declared) is not Index:
            return (given,)
        generic = next(iter(self._evaluator.evaluate(file, declared.base)), None)
        seen = self._types.seen_as(given, generic) if type(generic) is Class else None
        arguments = seen[1].arguments if seen else () if type(generic) is Class else self._types.arguments_of(given)
        pairs = zip(declared.keys, arguments, strict=True) if len(arguments) == len(declared.keys) else ()
        found = (self._unify(file, key, each[0], wanted) for key, each in pairs if each and isinstance(each[0], Type))
        return next(filter(None, found), ())

    def functional_method(self, cls: Class) -> Class | Function | None:
        """What a lambda of this type stands for: an interface's one abstract method, or a delegate itself."""
        if not cls.definition.traits & Trait.INTERFACE:
            return None
        methods = self._classes.methods(self._evaluator.members.lineage(cls), FUNCTIONAL, Instance(cls))
        if methods and type(methods[0]) is Function:
            return methods[0]
        return cls if cls.definition.traits & DELEGATE == DELEGATE else None

    def lambda_parameter(self, function: Function, declared: Expression | None, site: Site, position: int) -> Values:
        """Infer the type of a lambda's parameter from the declared type of the parameter that it is passed for."""
        # Only the type argument concerned is evaluated, as the others may be inferred from this very lambda.
        evaluator, file = self._evaluator, function.file
        frame = evaluator.calls.frame(function, site)
        if (written := lambda_input(declared, position)) is not None:
            return evaluator.instances(file, written, frame)
        named = evaluator.evaluate(file, declared.base if type(declared) is Index else declared)
        method = self.functional_method(named[0]) if named and type(named[0]) is Class else None
        if method is None or position >= len(method.definition.parameters):
            return ()
        written = method.definition.parameters[position].declared
        if type(written) is TypeArgument and type(declared) is Index and written.position < len(declared.keys):
            return evaluator.instances(file, declared.keys[written.position], frame)
        return evaluator.instances(method.file, written)


def mentions(declared: Expression | None, wanted: tuple[int, int]) -> bool:
    if type(declared) is TypeArgument:
        return (declared.definition, declared.position) == wanted
    return type(declared) is Index and any(mentions(key, wanted) for key in declared.keys)
