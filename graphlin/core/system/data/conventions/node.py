"""Finds the models of the Node.js libraries Drizzle, Sequelize and Mongoose, where call rules are not enough."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Expression, Record, Result
from graphlin.core.link.values import Class, Foreign, Instance, Literal, Site, Value
from graphlin.core.system.call_values import flattened
from graphlin.core.system.data.calls import as_written, call_origin
from graphlin.core.system.data.clients import Connection
from graphlin.core.system.data.columns import table_columns
from graphlin.core.system.data.findings import (
    ForeignKey,
    Model,
    ModelAlias,
    NameSource,
    TableAccess,
    TableRef,
    named_model,
)
from graphlin.core.system.data.naming import TableName, TableNaming
from graphlin.core.system.data.orm_files import SEQUELIZE_SWITCHES
from graphlin.core.system.data.rules import ConventionKeys, TableOperation, TableOptions
from graphlin.core.system.data.table_resolver import TableResolver, annotations
from graphlin.core.system.definitions import short_name
from graphlin.core.system.file_context import FileContext, fields_of
from graphlin.core.system.packs.rules import FIRST, ArgumentPlace, keyword
from graphlin.core.system.strings import is_known, plain

SEQUELIZE_OPTIONS = TableOptions(
    naming=TableNaming.PLURAL,
    table=keyword("tableName"),
    schema=keyword("schema"),
    singular_option=SEQUELIZE_SWITCHES[0],
    snake_option=SEQUELIZE_SWITCHES[1],
    defaults_option="define",
)
_SCHEMA_THIS = re.compile(r"(<record>|mongoose.*\.(statics|methods))\.\w+")


def drizzle_exports(tables: TableResolver, rule: ConventionKeys) -> Iterator[ModelAlias]:
    """Note the name under which each Drizzle table is exported, since `db.query.users` refers to it by that name."""
    context, file = tables.context, tables.context.file
    for name, indices in () if context.packages.isdisjoint(rule.packages) else file.exports.items():
        if type(file.bindings[indices[0]].value) is Result:
            for ref in tables.of(context.evaluator.export(file, name) or ()):
                yield ModelAlias(file.path, f"drizzle:{name}", ref.key)


def sequelize_classes(tables: TableResolver, rule: ConventionKeys) -> Iterator[object]:
    """Find the Sequelize models that are declared as `User.init(…)`, with their tables."""
    for match in tables.matches(rule):
        holder = match.callee.via  # For `super.init(…)` in a static method, this is an instance.
        if type(cls := holder.cls if type(holder) is Instance else holder) is Class:
            name = tables.text(match.site, keyword("modelName")) or short_name(cls)
            connections = tables.context.argument(match.site, keyword("sequelize"))
            table = tables.table_name(SEQUELIZE_OPTIONS, match.site, name, connections)
            yield named_model(call_origin(tables.context, match.site), tables.key(cls), table)
            yield ModelAlias(match.site.file.path, f"sequelize:{name}", tables.key(cls))
            yield from table_columns(tables, match.site, tables.key(cls), FIRST)


def sequelize_associations(tables: TableResolver, rule: ConventionKeys) -> Iterator[ForeignKey]:
    """Find the foreign keys that Sequelize adds for `Post.belongsTo(User)` and `User.hasMany(Post)`."""
    context = tables.context

    def model(expression: Expression | None) -> TableRef:
        known = tables.of(context.evaluator.evaluate(context.file, expression))
        name = as_written(context.file, expression).name.rpartition(".")[2]
        return known[0] if known else TableRef(f"sequelize:{name}")

    for site in context.named(rule.calls):
        if type(site.call.callee) is Attribute and site.call.arguments:
            ends = model(site.call.callee.base), model(site.call.arguments[0])
            owner, target = ends if site.call.name == "belongsTo" else ends[::-1]
            yield ForeignKey(call_origin(context, site), owner.key, TableRef(target.key))


def nestjs_features(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | ModelAlias]:
    """Find the Mongoose models, and their collections, that NestJS's `forFeature([{name, schema}])` registers."""
    context = tables.context
    for site in (match.site for match in tables.matches(rule)):
        for record in flattened(context, context.argument(site, FIRST)):
            made, classes = _schema_classes(context, record)
            options = [mark for cls in classes for mark in annotations(cls.file, cls.definition.decorators).values()]
            given = [*map(plain, context.texts.of(fields_of(context, (record,), "collection")))]
            given += (tables.text(each, keyword("collection")) for each in (*options, *made))
            for name in _model_names(context, record):
                written = next(filter(is_known, given), "")
                table = TableName(written or name, TableNaming.MONGOOSE, is_written=bool(written))
                yield named_model(call_origin(context, site), f"mongoose:{name}", table, Connection("mongodb"))
                yield from (ModelAlias(site.file.path, tables.key(cls), f"mongoose:{name}") for cls in classes)
                # A discriminator's documents are kept in the collection of its base.
                for kind in flattened(context, fields_of(context, (record,), "discriminators")):
                    keys = [f"mongoose:{each}" for each in _model_names(context, kind)]
                    keys += map(tables.key, _schema_classes(context, kind)[1])
                    yield from (ModelAlias(site.file.path, key, f"mongoose:{name}") for key in keys)


def _schema_classes(context: FileContext, record: Value) -> tuple[list[Site], list[Class]]:
    """The calls that make the schema of a record such as `{name, schema}`, and the classes that they make it from."""
    given = fields_of(context, (record,), "schema") or fields_of(context, (record,), "useFactory")
    made = [each.site for each in context.evaluator.calls.produced(given) if type(each) is Foreign and each.site]
    return made, [cls for each in made for cls in context.argument(each, FIRST) if type(cls) is Class]


def _model_names(context: FileContext, record: Value) -> list[str]:
    """The `name` in a record, which is a string or, as in `Cat.name`, the name of a class."""
    names = [*filter(is_known, map(plain, context.texts.of(fields_of(context, (record,), "name"))))]
    if names or type(record) is not Literal or type(record.expression) is not Record:
        return names
    written = dict(zip(record.expression.keys, record.expression.values, strict=True)).get("name")
    holders = context.evaluator.evaluate(record.file, written.base, record.frame) if type(written) is Attribute else ()
    return [short_name(each) for each in holders if type(each) is Class]


def mongoose_methods(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the reads and writes, such as `this.find()`, that a Mongoose schema's methods make of its model."""
    context, operations = tables.context, tables.context.rules.table(TableOperation)
    registered = [match.site for match in tables.matches(rule) if len(match.site.call.arguments) > 1]
    models = tables.of(context.evaluator.calls.result(registered[0])) if len(registered) == 1 else []
    for site in context.named(operations.by_name) if models else ():
        is_on_this = any(type(each) is Foreign and _SCHEMA_THIS.fullmatch(each.name) for each in context.callees(site))
        if is_on_this and (operation := operations.match(f"mongoose.{site.call.name}")):
            yield TableAccess(call_origin(context, site), operation.relation, models[0])


def mongoose_collections(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model]:
    """Find the collections that `schema.set("collection", …)` names, for the models that the file makes of it."""
    context = tables.context
    for match in (each for each in tables.matches(rule) if tables.text(each.site, FIRST) == "collection"):
        for site in context.named(("model",)) if (name := tables.text(match.site, ArgumentPlace(1))) else ():
            if match.callee.via in context.argument(site, ArgumentPlace(1)):
                key, origin = f"mongoose:{tables.text(site, FIRST)}", call_origin(context, match.site)
                yield Model(origin, key, name, NameSource.DECLARED, Connection("mongodb"))
