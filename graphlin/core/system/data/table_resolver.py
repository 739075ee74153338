"""Follows a value back to the model or table that it is about."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from graphlin.core.facts.expressions import MODULE, Attribute, Expression, Items, Name, Record, Result
from graphlin.core.facts.file import Binding, FileFacts, Trait
from graphlin.core.limits import Limit
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Class, Foreign, Function, Instance, Literal, Site, Value, Values, trail
from graphlin.core.system.data.calls import argument_texts, as_written, is_true, named_owner, switch
from graphlin.core.system.data.findings import TableRef
from graphlin.core.system.data.naming import TableName, TableNaming, folded_name, in_schema, schema_of
from graphlin.core.system.data.rules import (
    ConventionKeys,
    DatabaseClient,
    LibraryModel,
    ModelField,
    NamedTable,
    QueryStart,
    TableFrom,
    TableOperation,
    TableOptions,
    TableValue,
)
from graphlin.core.system.data.sql import SYSTEM_TABLE, parse_table
from graphlin.core.system.data.statements import local_tables
from graphlin.core.system.file_context import FileContext, Origin, RuleMatch, fields_of
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, RuleTable, keyword, matches
from graphlin.core.system.strings import HOLE, is_known, is_name, plain
from graphlin.core.system.technologies import SQL

_DEPTH = Limit(40, "steps from a query back to its model")
_WORK_A_STEP = 3
_SUBQUERY = "<subquery>"
"""A key that no model has. It stops the search for a query's table."""
_TABLE = re.compile(r"\s*((?:[\w$-]+|\"[^\"]+\"|`[^`]+`|\[[^]]+\])(?:\.|(?=\s|$)))+")
"""Matches a table's name, perhaps quoted or after its schema, and before any alias."""


class TableResolver:
    """Traces the values in one file, such as queries and rows, to the ORM models and tables that they stand for."""

    def __init__(self, context: FileContext) -> None:
        self.context = context
        self._values = context.rules.table(TableValue)
        self.classes: dict[str, Class] = {}
        """The classes that were given a key so far."""
        self.struct_namings: dict[str, TableNaming] = {}
        """By key, how the library that a class was passed to names its table, where the rule says."""
        self._traced: dict[Value, list[TableRef]] = {}
        self._earlier_calls: dict[tuple[str, ...], dict[Value, tuple[Site, ...]]] = {}
        self._evaluator = context.evaluator
        self.members, self.project = context.evaluator.members, context.evaluator.project

    def of_call(self, call: RuleMatch[TableOperation]) -> list[TableRef]:
        """Find the tables that a call reads or writes, looking where its rule says, such as at the receiver."""
        site = call.site
        for source in call.rule.table_from:
            if source is TableFrom.RECEIVER:
                found = self.of(tuple(callee.via for callee in call.callees if callee.via))
            elif source is TableFrom.PROPERTY:
                found = [each for callee in call.callees for each in self._of_property(callee, call.rule)]
            elif source is TableFrom.NAME:
                found = self._of_names(site, call.rule.name, call.rule.technology)
            elif source is TableFrom.LAST_NAME:
                found = self._of_last_name(site, call.rule.technology)
            elif source is TableFrom.STORE:
                found = [TableRef()]
            elif source is TableFrom.CONSTANT:
                written = as_written(site.file, next(iter(site.call.arguments), None)).name.rpartition(".")[2]
                found = [TableRef(table=written.lower())] if written.isupper() else []
            elif source is TableFrom.CHANGED_OBJECTS:
                found = self.changed(site)
            elif source is TableFrom.SECOND_ARGUMENT:
                found = self._of_names(site, ArgumentPlace(1), call.rule.technology) or self.of_argument(site, 1)
            else:
                count = 1 if source is TableFrom.FIRST_ARGUMENT else len(site.call.arguments)
                found = [each for position in range(count) for each in self.of_argument(site, position)]
            if found:
                if call.rule.struct_naming:
                    self.struct_namings.update((each.key, call.rule.struct_naming) for each in found)
                schema = self.chained_text(site, call.callees, call.rule.schema)
                return [_placed(each, schema, call.rule.naming) for each in dict.fromkeys(found)]
        return []

    def matches(self, rule: ConventionKeys) -> list[RuleMatch[ConventionKeys]]:
        """Find the file's calls to the library functions that a rule lists, such as Entity Framework's `ToTable`."""
        return self.context.matches(self.context.rules.once(rule, lambda: RuleTable((rule,))))

    def of_argument(self, site: Site, position: int, depth: int = 0) -> list[TableRef]:
        """Find the tables that a call's argument stands for. A column such as `User.email` stands for its table."""
        written = site.call.arguments[position] if position < len(site.call.arguments) else None
        if type(written) is Attribute:  # A column, as in `select(User.email)`.
            holders = self._evaluator.evaluate(site.file, written.base, site.frame)
            if holders and all(type(holder) is Class for holder in holders):
                return self.of(holders, depth)
        found = self.of(self._evaluator.calls.argument(site, position) or (as_written(site.file, written),), depth)
        return [replace(each, fields=()) if each.table else each for each in found]

    def of(self, values: Values, depth: int = 0) -> list[TableRef]:
        """Find the tables that these values stand for. Each may be a model, a row, a query or a repository."""
        for value in values:
            if value not in self._traced and _DEPTH.allows(depth):
                self._traced[value] = []  # A value may lead back to itself.
                self._traced[value] = self._of(value, depth + 1)
        return list(dict.fromkeys(ref for value in values for ref in self._traced.get(value, ())))

    def of_declared(self, file: FileFacts, field: Binding) -> list[TableRef]:
        """The models in a field's declared type, such as `List<Order>`."""
        return self.of(self._evaluator.instances(file, field.declared))

    def key(self, cls: Class) -> str:
        """Give the id by which findings refer to a model's class, and remember the class under that id."""
        key = code_id(cls.file, cls.index)
        self.classes[key] = cls
        return key

    def text(self, site: Site, wanted: ArgumentPlace | None) -> str:
        """The first fully known string that an argument may hold, or nothing."""
        texts = map(plain, argument_texts(self.context, site, wanted)) if wanted else ()
        return next(filter(is_known, texts), "")

    def chained_text(self, site: Site, callees: Values, wanted: ArgumentPlace | None) -> str:
        """The same, or else the first argument of an earlier call that a keyword names, such as `withSchema("a")`."""
        if wanted is None:
            return ""
        earlier = (each for callee in callees for each in self.earlier_calls(callee, wanted.keywords))
        return self.text(site, wanted) or next((self.text(each, FIRST) for each in earlier), "")

    def earlier_calls(self, callee: Value, names: tuple[str, ...]) -> tuple[Site, ...]:
        """The calls with these names in the chain that leads to a callee, the nearest first."""
        known = self._earlier_calls.setdefault(names, {})
        for step in reversed([*takewhile(lambda each: each not in known, trail(callee))]):
            before = known[step.via] if type(step) is Foreign and step.via is not None else ()
            site = step.site if type(step) is Foreign else None
            known[step] = (site, *before) if site and site.call.name in names else before
        self._evaluator.spend(_WORK_A_STEP * len(known[callee]))
        return known[callee]

    def member_text(self, holder: Value, name: str) -> str:
        """The string that a class or module gives under a name, as a constant (`db_table`) or a method's result."""
        values = self._evaluator.calls.produced(self.members.of(holder, name))
        return next(filter(is_known, map(plain, self.context.texts.of(values))), "")

    def own_classes(self) -> Iterator[Class]:
        """The file's classes, apart from those of tests."""
        file = self.context.file
        for index, definition in enumerate(file.definitions):
            if definition.traits & Trait.CLASS and not definition.traits & Trait.TEST:
                yield Class(file, index)

    def foreign_bases(self, cls: Class) -> list[str]:
        """The names of the libraries' classes that a class inherits from, at any distance."""
        return [base.name for base in self.members.lineage(cls) if type(base) is Foreign]

    def methods(self, cls: Class) -> Iterator[tuple[Function, Origin]]:
        """List the methods of a class in this file, each with its lines as evidence for a finding."""
        file = self.context.file
        for index, method in enumerate(file.definitions):
            if method.parent == cls.index:
                cited = self.context.cite(file, method.start_line, method.end_line)
                yield Function(file, index), Origin(file.path, code_id(file, index), (cited,))

    def fields(self, cls: Class) -> list[tuple[str, Binding]]:
        """List the names that a class itself declares, not those it inherits, each with its first assignment."""
        return [(name, cls.file.bindings[at[0]]) for name, at in self.project.members(cls.file, cls.definition).items()]

    def field_calls(self, cls: Class) -> Iterator[tuple[str, Binding, Site]]:
        """List a class's fields that are assigned the result of a call, such as `author = ForeignKey(…)`."""
        for name, binding in self.fields(cls):
            if type(binding.value) is Result and binding.owner == cls.index:
                yield name, binding, Site(cls.file, cls.file.calls[binding.value.call])

    def ancestors(self, cls: Class) -> list[Class]:
        """The project's classes that a class inherits from, the nearest first."""
        return [base for base in self.members.lineage(cls)[1:] if type(base) is Class]

    def origin(self, cls: Class, binding: Binding | None = None) -> Origin:
        line = binding.line if binding else cls.definition.start_line
        return Origin(cls.file.path, code_id(cls.file, cls.index), (self.context.cite(cls.file, line, line),))

    def named(self, rule: NamedTable, site: Site) -> tuple[str, TableName] | None:
        """The key and the name of the table that a call such as `db.collection("orders")` picks."""
        name = self._table_in(self.text(site, rule.name), rule.technology)
        if not name:
            return None
        table = self.table_name(rule, site, name)
        for factory in self._evaluator.calls.callees(site) if rule.named_by_factory else ():
            if type(factory) is Foreign and factory.site:
                returned = self._evaluator.calls.produced(self.context.argument(factory.site, rule.name))
                patterns = self.context.texts.of(returned)
                table = TableName(plain(patterns[0]).replace(HOLE, name)) if patterns else table
        name = in_schema(schema_of(table.name), name) if rule.naming is TableNaming.SAME else name
        return f"{rule.registry}:{name}", replace(table, is_written=table.is_written or rule.naming is TableNaming.SAME)

    def table_name(self, rule: TableOptions, site: Site, model: str, connections: Values = ()) -> TableName:
        """What the table of the model of this name is called, under the options of the call that declares it."""
        schema = self.chained_text(site, self._evaluator.calls.callees(site), rule.schema) if rule.schema else ""
        if rule.table and (given := argument_texts(self.context, site, rule.table)) and any(map(plain, given)):
            written = next(filter(is_known, map(plain, given)), "")
            written = parse_table(written) if rule.technology == SQL else written
            return TableName(in_schema(schema, written), rule.naming, is_written=True)
        options = (rule.singular_option, rule.snake_option)
        is_singular, is_snake = (switch(self.context, site, name) if name else None for name in options)
        if rule.defaults_option:
            receivers = (each.via for each in self._evaluator.calls.callees(site) if type(each) is Foreign)
            made = (each.site if type(each) is Foreign else None for each in connections or receivers)
            defaults = {each and self.connection_defaults(rule, each) for each in made}
            if len(defaults) == 1 and (agreed := defaults.pop()):
                is_singular = agreed[0] if is_singular is None else is_singular
                is_snake = agreed[1] if is_snake is None else is_snake
        return TableName(in_schema(schema, model), rule.naming, False, is_singular, is_snake)

    def connection_defaults(self, rule: TableOptions, site: Site) -> tuple[bool, bool] | None:
        """Whether the connection that a call makes has singular names, and snake case. None if that cannot be read."""
        calls, context = self._evaluator.calls, self.context
        last = calls.argument(site, len(site.call.arguments) - 1) if site.call.arguments else ()
        given = calls.produced(context.argument(site, keyword("useFactory")) or last)
        if defaults := fields_of(context, given, rule.defaults_option):
            names = (rule.singular_option, rule.snake_option)
            is_singular, is_snake = (is_true(fields_of(context, defaults, name)) for name in names)
            return is_singular, is_snake
        hiding = {rule.defaults_option, None, "useFactory", "useClass", "useExisting"}
        written = [each.expression if type(each) is Literal else None for each in given]
        is_open = any(
            each is None or (type(each) is Record and (each.bases or not hiding.isdisjoint(each.keys)))
            for each in written
        )
        return None if is_open or not written else (False, False)

    def _of_names(self, site: Site, place: ArgumentPlace, technology: str) -> list[TableRef]:
        """The tables that an argument names: one, or a list of them."""
        texts = map(plain, argument_texts(self.context, site, place))
        listed = (each for text in filter(is_known, texts) for each in ((text,) if "(" in text else text.split(",")))
        return [TableRef(table=name) for text in listed if (name := self._table_in(text, technology))]

    def _of_last_name(self, site: Site, technology: str) -> list[TableRef]:
        """The table that the last of several arguments names. If that is an unknown string, it is the whole store."""
        last = len(site.call.arguments) - 1
        given = self._evaluator.calls.argument(site, last) if last > 0 else ()
        is_string = any(type(each) is Foreign and each.name.rpartition(".")[2] == "String()" for each in given)
        if not (is_string or self.context.texts.of(given)):
            return []
        return self._of_names(site, ArgumentPlace(last), technology) or [TableRef()]

    def _table_in(self, text: str, technology: str) -> str:
        """The table in a text such as `public.users as u`. A subquery or the engine's catalogue gives nothing."""
        if technology != SQL:
            return text if is_name(text) else ""
        found = _TABLE.match(text.replace('\\"', '"'))
        name = parse_table(found[0]) if found else ""
        return "" if folded_name(name) in self._local_tables or SYSTEM_TABLE.match(name) else name

    @cached_property
    def _local_tables(self) -> set[str]:
        return local_tables(self.context)

    def _of(self, value: Value, depth: int) -> list[TableRef]:
        """Find a value's table by walking back along the chain that made it, such as `User.objects.first().posts`."""
        fields: tuple[str, ...] = ()
        is_called = False
        for step in trail(value):
            if type(step) is not Foreign:
                # A class's own attributes are managers and columns; an instance's lead to related rows.
                return _extended(self._of_root(step, depth), fields[1:] if type(step) is Class else fields)
            if not fields and step.name.endswith("()") and (known := self._traced.get(step)):
                return known  # So a long chain is not traced anew for each of its calls.
            self._evaluator.spend(_WORK_A_STEP)
            rule = self._values.match(step.name.removesuffix("()"))
            found = self._of_library_value(rule, step, depth) if rule else []
            if found := found or self.of(self._type_argument(step), depth):
                return _extended(found, fields[1:] if type(rule) is LibraryModel else fields)
            name = step.name.rpartition(".")[2]
            if not is_called and name.isidentifier():
                fields = (name, *fields)
            is_called = step.name.endswith("()")
        return []

    def _type_argument(self, step: Foreign) -> Values:
        site = step.site
        if step.arguments or site is None or not site.call.type_arguments:
            return step.arguments[0] if step.arguments else ()
        return self._evaluator.evaluate(site.file, site.call.type_arguments[0], site.frame)

    def _of_root(self, root: Value, depth: int) -> list[TableRef]:
        """Find the table for the start of a chain of calls, where that is the project's model, repository or list."""
        if type(root) is Literal and type(root.expression) is Items:
            return self.of(self.context.texts.items(root), depth)
        if type(root) is Function:
            return self.of(self._evaluator.calls.returned(root, None), depth)
        cls = root.cls if type(root) is Instance else root
        if type(cls) is not Class:
            return []
        for base in self.members.lineage(cls):
            name = base.name if isinstance(base, Foreign) else base.definition.name
            if "Repository" in name and base.arguments and (found := self.of(base.arguments[0], depth)):
                return found
            is_manager = type(base) is Foreign and name.endswith(("Manager", "QuerySet"))
            if is_manager and type(root) is Instance and root.site and (found := self._declaring(root.site, False)):
                return found
        clients = tuple(each for rule in self.context.rules.all(DatabaseClient) for each in rule.types)
        is_client = clients and any(matches(base, clients) for base in self.foreign_bases(cls))
        return [] if is_client else [TableRef(self.key(cls))]

    def _of_library_value(self, rule: TableValue, step: Foreign, depth: int) -> list[TableRef]:
        site = step.site
        if isinstance(rule, LibraryModel):
            return [TableRef(rule.registered_as, rule.table)]
        if site is None:
            return []
        if isinstance(rule, QueryStart):
            return self.of_argument(site, 0, depth)
        if isinstance(rule, ModelField):
            return self._declaring(site, rule.relation)
        if isinstance(rule, NamedTable) and self.text(site, rule.name):
            key, name = self.named(rule, site) or (_SUBQUERY, TableName(""))
            return [TableRef(key, name.under())]
        return self.of_argument(site, 0, depth)

    def _declaring(self, site: Site, is_relation: bool) -> list[TableRef]:
        """Find the model whose class body holds a call such as `ForeignKey(…)` and, for a relation, its field."""
        file, owner = site.file, site.call.owner
        if owner == MODULE or not file.definitions[owner].traits & Trait.CLASS:
            return []
        cls = Class(file, owner)
        names = [name for name, _, made in self.field_calls(cls) if made.call is site.call] if is_relation else []
        return [TableRef(self.key(cls), fields=tuple(names[:1]))]

    def _of_property(self, callee: Foreign, rule: TableOperation) -> Iterator[TableRef]:
        """The table that a call's receiver is named after, as in `prisma.user.create` or `db["orders"].find`."""
        holder, operations, registry = callee.via, self.context.rules.table(TableOperation), rule.registry
        made = (step.name[:-2] for step in trail(holder) if type(step) is Foreign and step.name.endswith("()"))
        if type(holder) is Foreign and not any(map(operations.match, made)):  # A row's fields are no tables.
            if rule.technology != SQL and holder.via and self.context.made_by(holder.via, DatabaseClient):
                return  # It is a whole database, as in `client.shop.watch()`.
            is_item = holder.name.endswith("[]") and holder.arguments
            keyed = self.context.texts.of(holder.arguments[0]) if is_item else ()
            name = plain(keyed[0]) if keyed else holder.name.rpartition(".")[2]
            if is_known(name) and (keyed or name.isidentifier()):
                yield TableRef(f"{registry}:{name}") if registry else TableRef(table=name)

    def changed(self, site: Site) -> list[TableRef]:
        """Find the models whose objects are modified in the function that makes a call such as `SaveChanges()`."""
        file, owner = self.project.whole(site.file), named_owner(site.file, site.call.owner)
        stores = (store for each in file.stores.values() for store in each)
        bases: list[Expression | None] = [
            store.base for store in stores if named_owner(file, file.bindings[store.binding].owner) == owner
        ]
        at_top = (each for each in file.calls if each.owner == MODULE)
        calls = list(at_top if owner == MODULE else self.project.body(file, file.definitions[owner]))
        bases += [call.arguments[0] for call in calls if call.name == "setattr" and call.arguments]
        found = [each for base in bases for each in self._of_written(file, base)]
        for callee in (call.callee for call in calls):
            if type(callee) is Attribute and type(callee.base) is Name:
                found += [ref for ref in self._of_written(file, callee.base) if self._is_changed_by(ref, callee.name)]
        return found

    def _of_written(self, file: FileFacts, expression: Expression | None) -> list[TableRef]:
        return self.of(self._evaluator.evaluate(file, expression) or (as_written(file, expression),))

    def _is_changed_by(self, ref: TableRef, name: str) -> bool:
        """Whether calling the model's method of this name modifies the object, by assigning to one of its fields."""
        cls = None if ref.fields else self.classes.get(ref.key)
        for method in self.members.of(Instance(cls), name) if cls else ():
            if type(method) is Function and method.definition.parent != MODULE:
                file, definition = method.file, method.definition
                members = self.project.members(file, file.definitions[definition.parent]).values()
                assigns = any(file.bindings[at].owner == method.index for indices in members for at in indices)
                if assigns or any(call.name == "setattr" for call in self.project.body(file, definition)):
                    return True
        return False


def annotations(file: FileFacts, decorators: tuple[int, ...]) -> dict[str, Site]:
    """A definition's or field's decorators, by the names that they are written with."""
    return {file.calls[index].name: Site(file, file.calls[index]) for index in decorators}


def _placed(ref: TableRef, schema: str, naming: TableNaming | None) -> TableRef:
    """Give a table that a query names the schema and the naming of that query."""
    if ref.table and (naming or (schema and not schema_of(ref.table))):
        return replace(ref, key="", table=in_schema(schema, ref.table), naming=naming)
    return ref


def _extended(refs: list[TableRef], fields: tuple[str, ...]) -> list[TableRef]:
    return [replace(each, fields=(*each.fields, *fields)) for each in refs] if fields else refs
