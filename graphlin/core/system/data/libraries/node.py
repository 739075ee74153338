"""Prisma, TypeORM, Drizzle, Mongoose, Sequelize, Knex, the SQL drivers and MongoDB's."""

import re
from collections.abc import Iterator
from functools import partial

from graphlin.core.facts.expressions import Result
from graphlin.core.link.values import Class, Foreign
from graphlin.core.system.data.calls import CallMatcher, call_origin, fields_of
from graphlin.core.system.data.clients import ADDRESS_OPTIONS, Client, Connection
from graphlin.core.system.data.findings import Access, Alias, Model
from graphlin.core.system.data.libraries.annotated import annotated_relations
from graphlin.core.system.data.naming import mongoose_plural, plural, snake
from graphlin.core.system.data.rules import (
    MONGODB,
    READS,
    WRITES,
    Carries,
    Ecosystem,
    Mark,
    Migrates,
    Named,
    Of,
    Operation,
)
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.routes.handlers import listed
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import is_known, plain
from graphlin.core.system.technologies import SQL

_TYPEORM = "typeorm* @nestjs/typeorm* @InjectRepository*"
_DRIZZLE = "drizzle-orm*"
_DRIZZLE_TABLES = "pgTable mysqlTable sqliteTable table pgTableCreator() mysqlTableCreator() sqliteTableCreator()"
_MONGOOSE = "mongoose* @InjectModel*"
_SEQUELIZE = "sequelize* @InjectModel*"
_KNEX = "knex*"
_OPTIONS = Argument(None, ADDRESS_OPTIONS)
_EITHER = (Of.RECEIVER, Of.FIRST)
_prisma = partial(
    Operation,
    "@prisma/client* *PrismaClient()* *.TransactionClient()*",
    of=(Of.PROPERTY,),
    registry="prisma",
    written="*risma*.* *.db.* *.tx.* *lient.*",
)
_mongo = partial(Operation, f"mongodb* {_MONGOOSE}", technology=MONGODB, written="*.collection()")
# An index file commonly loads the models by listing its folder, so they are known only by their registered names.
_sequelize = partial(Operation, _SEQUELIZE, of=(Of.RECEIVER, Of.PROPERTY), registry="sequelize", written="*")
_MONGO_OPERATIONS = {
    READS: "find findOne findById count countDocuments estimatedDocumentCount aggregate distinct exists paginate",
    WRITES: "save create insert insertOne insertMany update updateOne updateMany replaceOne remove deleteOne "
    "deleteMany bulkWrite findOneAndUpdate findOneAndReplace findOneAndDelete findOneAndRemove findByIdAndUpdate "
    "findByIdAndDelete findByIdAndRemove",
}
_SCHEMA_THIS = re.compile(r"(<record>|mongoose.*\.(statics|methods))\.\w+")
_REGISTERS = RuleTable([Rule("mongoose*", "model")])
_FEATURES = RuleTable([Rule("@nestjs/mongoose*", "forFeature forFeatureAsync")])
_INITIALISES = RuleTable([Rule("sequelize*Model", "init")])


def _registered(subjects: Subjects) -> Iterator[Alias | Model]:
    """Drizzle's `db.query.users` goes by the name of the export; a Sequelize class is named by its `init`."""
    context, file = subjects.context, subjects.context.file
    for name, indices in file.exports.items() if "drizzle-orm" in context.packages else ():
        if type(file.bindings[indices[0]].value) is Result:
            for subject in subjects.of(context.evaluator.export(file, name) or ()):
                yield Alias(file.path, f"drizzle:{name}", subject.key)
    for match in context.matches(_INITIALISES):
        if type(cls := match.callee.via) is Class:
            name = subjects.text(match.site, Argument(None, "modelName")) or cls.definition.name.rpartition(".")[2]
            table = subjects.text(match.site, Argument(None, "tableName")) or plural(name)
            yield Model(call_origin(context, match.site), subjects.key(cls), table)
            yield Alias(file.path, f"sequelize:{name}", subjects.key(cls))


def _features(subjects: Subjects) -> Iterator[Model]:
    """NestJS registers Mongoose models from a list of records."""
    context = subjects.context
    for match in context.matches(_FEATURES):
        for record in listed(context, context.argument(match.site, Argument(0))):
            names, tables = (context.texts.of(fields_of(context, (record,), key)) for key in ("name", "collection"))
            for name in filter(is_known, map(plain, names)):
                table = plain(tables[0]) if tables else mongoose_plural(name)
                yield Model(call_origin(context, match.site), f"mongoose:{name}", table, connection=Connection(MONGODB))


def _schema_methods(subjects: Subjects) -> Iterator[Access]:
    """In a Mongoose schema's statics and methods, `this` is the model that the file registers, or a document."""
    context = subjects.context
    registered = [match.site for match in context.matches(_REGISTERS) if len(match.site.call.arguments) > 1]
    models = subjects.of(context.evaluator.calls.result(registered[0])) if len(registered) == 1 else []
    for relation, names in _MONGO_OPERATIONS.items() if models else ():
        for site in context.named(names.split()):
            if any(type(each) is Foreign and _SCHEMA_THIS.fullmatch(each.name) for each in context.callees(site)):
                yield Access(call_origin(context, site), relation, models[0])


_CLIENTS = [
    Client("pg pg.default @neondatabase/serverless @vercel/postgres", "Pool Client neon createPool", "postgres"),
    Client("-", "postgres pg-promise()", "postgres"),
    Client("mysql* mariadb", "createConnection createPool", "mysql"),
    Client("mssql", "connect ConnectionPool", "sqlserver"),
    Client("- sqlite3* sqlite", "better-sqlite3 Database DatabaseSync", "sqlite", Argument()),
    Client(_TYPEORM, "DataSource createConnection forRoot", SQL, _OPTIONS, Argument(None, "type")),
    Client("- sequelize* @nestjs/sequelize*", "sequelize Sequelize forRoot", SQL, _OPTIONS, Argument(None, "dialect")),
    Client("- knex", "knex", SQL, _OPTIONS, Argument(None, "client")),
    Client("drizzle-orm/*postgres* drizzle-orm/neon*", "drizzle", "postgres"),
    Client("drizzle-orm/mysql2 drizzle-orm/planetscale*", "drizzle", "mysql"),
    Client("drizzle-orm/*sqlite* drizzle-orm/libsql drizzle-orm/d1", "drizzle", "sqlite", Argument()),
    Client("mongodb* mongoose* @nestjs/mongoose*", "MongoClient connect createConnection forRoot", MONGODB),
]
_HANDLES = [
    Named(_DRIZZLE, _DRIZZLE_TABLES),
    Named(_MONGOOSE, "model", Argument(0), "mongoose", mongoose_plural, Argument(2, "collection"), MONGODB, 2),
    Named(
        "mongodb* mongoose*", "collection", registry="collection", technology=MONGODB, written="*db *Db* *DB* *.db()"
    ),
    Named("-", "@InjectModel", Argument(0), "mongoose", mongoose_plural, technology=MONGODB, declares_with=None),
    Named(_SEQUELIZE, "define", Argument(0), "sequelize", plural, Argument(None, "tableName"), written="*equelize"),
    Named(f"- {_KNEX}", "knex() Knex() default() from into table", declares_with=None),
    Named("kysely*", "selectFrom insertInto updateTable deleteFrom", declares_with=None),
    Carries(
        f"- {_TYPEORM}",
        "getRepository getTreeRepository createQueryBuilder from into update @InjectRepository",
    ),
]
_OPERATIONS = [
    _prisma("findUnique findUniqueOrThrow findFirst findFirstOrThrow findMany count aggregate groupBy", READS),
    _prisma("create createMany createManyAndReturn update updateMany upsert delete deleteMany", WRITES),
    Operation(f"{_DRIZZLE}.query.*", "findMany findFirst", READS, (Of.PROPERTY,), registry="drizzle"),
    Operation(_DRIZZLE, "from innerJoin leftJoin rightJoin fullJoin $count", READS, (Of.FIRST,), written="*.select*"),
    Operation(_DRIZZLE, "insert update delete", WRITES, (Of.FIRST,), written="*.db *.tx"),
    Operation(_TYPEORM, "leftJoinAndSelect innerJoinAndSelect leftJoin innerJoin", READS, related=Argument(0)),
    Operation(
        _TYPEORM,
        "find findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount findAndCountBy findByIds count "
        "countBy exists existsBy getOne getOneOrFail getMany getManyAndCount getCount getRawOne getRawMany "
        "getRawAndEntities getExists take skip groupBy paginate",
        READS,
        _EITHER,
        related=Argument(None, "relations"),
    ),
    Operation(
        _TYPEORM,
        "save insert update upsert delete remove softDelete softRemove restore increment decrement clear into",
        WRITES,
        _EITHER,
    ),
    Operation(f"{_TYPEORM}.delete()", "from", WRITES, (Of.FIRST,)),
    *(_mongo(names, relation) for relation, names in _MONGO_OPERATIONS.items()),
    _sequelize("findAll findOne findByPk findAndCountAll count sum max min", READS),
    _sequelize("create bulkCreate save update upsert destroy findOrCreate increment decrement", WRITES),
    Operation(_KNEX, "select first count pluck where whereIn orderBy", READS),
    Operation(_KNEX, "insert update del delete increment decrement truncate", WRITES),
    Operation(f"{_KNEX} kysely*", "from join innerJoin leftJoin selectFrom", READS, (Of.NAME,)),
    Operation(f"{_KNEX} kysely*", "into insertInto updateTable deleteFrom", WRITES, (Of.NAME,)),
]
_MARKS = [
    Mark("typeorm", "Entity", Argument(0, "name"), snake),
    Mark("@nestjs/mongoose", "Schema", Argument(None, "collection"), mongoose_plural, MONGODB),
    Mark("sequelize-typescript", "Table", Argument(None, "tableName"), plural),
]
_migrates = partial(
    Migrates, f"{_KNEX} {_SEQUELIZE} typeorm* kysely*", written="*.schema* *.queryInterface *.queryRunner"
)
_MIGRATIONS = [
    _migrates("createTable createTableIfNotExists", None, Argument(0, "name")),
    _migrates("dropTable dropTableIfExists", Argument(0, "name"), None),
    _migrates("renameTable", Argument(0), Argument(1)),
]

ECOSYSTEM = Ecosystem(
    CallMatcher(_CLIENTS),
    CallMatcher(_OPERATIONS),
    CallMatcher(_HANDLES),
    CallMatcher(_MARKS),
    CallMatcher(_MIGRATIONS),
    (_registered, _features, _schema_methods, annotated_relations),
)
