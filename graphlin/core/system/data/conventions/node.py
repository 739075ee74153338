"""Finds the models of the Node.js libraries Drizzle, Sequelize and Mongoose, where call rules are not enough."""

import re
from collections.abc import Iterator

from graphlin.core.facts.expressions import Result
from graphlin.core.link.values import Class, Foreign
from graphlin.core.system.data.calls import call_origin
from graphlin.core.system.data.clients import Connection
from graphlin.core.system.data.findings import Model, ModelAlias, TableAccess
from graphlin.core.system.data.rules import ConventionKeys, TableNaming, TableOperation
from graphlin.core.system.data.table_resolver import TableResolver, short_name
from graphlin.core.system.file_context import fields_of
from graphlin.core.system.packs.rules import FIRST, keyword
from graphlin.core.system.routes.handlers import listed
from graphlin.core.system.strings import is_known, plain

_SCHEMA_THIS = re.compile(r"(<record>|mongoose.*\.(statics|methods))\.\w+")


def drizzle_exports(tables: TableResolver, rule: ConventionKeys) -> Iterator[ModelAlias]:
    """Note the name under which each Drizzle table is exported, since `db.query.users` refers to it by that name."""
    context, file = tables.context, tables.context.file
    for name, indices in () if context.packages.isdisjoint(rule.packages) else file.exports.items():
        if type(file.bindings[indices[0]].value) is Result:
            for ref in tables.of(context.evaluator.export(file, name) or ()):
                yield ModelAlias(file.path, f"drizzle:{name}", ref.key)


def sequelize_classes(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model | ModelAlias]:
    """Find the Sequelize models that are declared as `User.init(…)`, with their tables."""
    for match in tables.matches(rule):
        if type(cls := match.callee.via) is Class:
            name = tables.text(match.site, keyword("modelName")) or short_name(cls)
            table = tables.text(match.site, keyword("tableName")) or TableNaming.PLURAL.apply(name)
            yield Model(call_origin(tables.context, match.site), tables.key(cls), table)
            yield ModelAlias(match.site.file.path, f"sequelize:{name}", tables.key(cls))


def nestjs_features(tables: TableResolver, rule: ConventionKeys) -> Iterator[Model]:
    """Find the Mongoose models, and their collections, that NestJS's `forFeature([{name, schema}])` registers."""
    context = tables.context
    for site in (match.site for match in tables.matches(rule)):
        for record in listed(context, context.argument(site, FIRST)):
            names, given = (context.texts.of(fields_of(context, (record,), key)) for key in ("name", "collection"))
            for name in filter(is_known, map(plain, names)):
                table = plain(given[0]) if given else TableNaming.MONGOOSE.apply(name)
                yield Model(call_origin(context, site), f"mongoose:{name}", table, connection=Connection("mongodb"))


def mongoose_methods(tables: TableResolver, rule: ConventionKeys) -> Iterator[TableAccess]:
    """Find the reads and writes, such as `this.find()`, that a Mongoose schema's methods make of its model."""
    context, operations = tables.context, tables.context.rules.table(TableOperation)
    registered = [match.site for match in tables.matches(rule) if len(match.site.call.arguments) > 1]
    models = tables.of(context.evaluator.calls.result(registered[0])) if len(registered) == 1 else []
    for site in context.named(operations.by_name) if models else ():
        is_on_this = any(type(each) is Foreign and _SCHEMA_THIS.fullmatch(each.name) for each in context.callees(site))
        if is_on_this and (operation := operations.match(f"mongoose.{site.call.name}")):
            yield TableAccess(call_origin(context, site), operation.relation, models[0])
