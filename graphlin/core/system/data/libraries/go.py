"""database/sql, sqlx, pgx, GORM, two query builders and MongoDB's driver."""

import re
from collections.abc import Iterator

from graphlin.core.link.values import Class, Instance, Site
from graphlin.core.system.data.calls import CallMatcher, argument_texts
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.findings import Association, Model, Strategy
from graphlin.core.system.data.named import named_calls
from graphlin.core.system.data.naming import snake, snake_plural
from graphlin.core.system.data.rules import MONGODB, READS, WRITES, Carries, Ecosystem, Named, Of, Operation
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.rules import Argument, Rule, RuleTable
from graphlin.core.system.strings import plain
from graphlin.core.system.technologies import SQL

MAX_MODELS = 200
_GORM = "gorm.io/gorm* */jinzhu/gorm*"
_MONGO = "go.mongodb.org/* gopkg.in/mgo* */mgo*"
_BUILDERS = "*/Masterminds/squirrel* */doug-martin/goqu*"
_EITHER = (Of.RECEIVER, Of.FIRST)
_MIGRATES = RuleTable([Rule(_GORM, "AutoMigrate CreateTable")])
_STRATEGIES = RuleTable([Rule(_GORM, "NamingStrategy SingularTable")])
_JOIN_TABLE = re.compile(r"many2many:(\w+)")


def _gorm_models(subjects: Subjects) -> Iterator[Model | Association | Strategy]:
    """Nothing marks a model: it is any struct that GORM is given."""
    for site in (match.site for match in subjects.context.matches(_STRATEGIES)):
        is_singular = "SingularTable" in (site.call.name, *(site.call.keywords or ()))
        yield Strategy(site.file.path, subjects.text(site, Argument(None, "TablePrefix")), is_singular)
    for match in subjects.context.matches(_MIGRATES):
        for position in range(len(match.site.call.arguments)):
            subjects.of_argument(match.site, position)
    for key, cls in list(subjects.classes.items())[:MAX_MODELS]:
        name = cls.definition.name.rpartition(".")[2]
        written = subjects.member_text(Instance(cls), "TableName")
        yield Model(subjects.origin(cls), key, written or snake_plural(name), singular="" if written else snake(name))
        yield from _associations(subjects, key, cls)


def _associations(subjects: Subjects, key: str, cls: Class) -> Iterator[Association]:
    file = cls.file
    for field, indices in subjects.context.evaluator.project.members(cls.file, cls.definition).items():
        binding = file.bindings[indices[0]]
        targets = subjects.of(subjects.context.evaluator.instances(file, binding.declared))
        tags = [
            argument_texts(subjects.context, Site(file, file.calls[index]), Argument(None, "gorm"))
            for index in binding.decorators
        ]
        join = _JOIN_TABLE.search(" ".join(plain(each) for tag in tags for each in tag))
        if targets:
            yield Association(subjects.origin(cls, binding), key, field, targets[0].key, join[1] if join else "")


_CLIENTS = [
    Client("database/sql */sqlx */jinzhu/gorm", "Open Connect MustConnect MustOpen", SQL, Argument(1), Argument(0)),
    Client("*/jackc/pgx*", "Connect New", "postgres", Argument(1)),
    Client("*/jackc/pgx*", "ParseConfig", "postgres"),
    Client("gorm.io/driver/postgres", "Open New", "postgres", Argument(0, "DSN")),
    Client("gorm.io/driver/mysql", "Open New", "mysql", Argument(0, "DSN")),
    Client("gorm.io/driver/sqlserver", "Open", "sqlserver"),
    Client("gorm.io/driver/sqlite */glebarez/sqlite", "Open", "sqlite", Argument()),
    Client(_MONGO, "Connect NewClient", MONGODB, Argument(None, "ApplyURI")),
    Client(_MONGO, "Dial DialWithTimeout", MONGODB),
]
_HANDLES = [
    Named(_GORM, "Table", declares_with=None),
    Carries(_GORM, "Model"),
    Named(_MONGO, "Collection C", registry="collection", technology=MONGODB),
]
_OPERATIONS = [
    Operation(_BUILDERS, "From Join LeftJoin InnerJoin", READS, (Of.NAME,)),
    Operation(_BUILDERS, "Insert Update Delete", WRITES, (Of.NAME,)),
    Operation(
        "*.Association()", "Append Replace Delete Clear", WRITES, related=Argument(None, "Association"), linking=True
    ),
    Operation(
        _GORM,
        "First Last Take Find FindInBatches FirstOrInit",
        READS,
        _EITHER,
        related=Argument(None, "Preload Association"),
    ),
    Operation(_GORM, "Count Pluck Scan Rows Row", READS),
    Operation(_GORM, "Create CreateInBatches Save Delete Updates FirstOrCreate", WRITES, _EITHER),
    Operation(_GORM, "Update UpdateColumn UpdateColumns", WRITES),
    Operation(_MONGO, "Find FindOne FindId CountDocuments Aggregate Distinct Watch", READS, technology=MONGODB),
    Operation(
        _MONGO,
        "InsertOne InsertMany UpdateOne UpdateMany UpdateByID ReplaceOne DeleteOne DeleteMany BulkWrite "
        "FindOneAndUpdate FindOneAndReplace FindOneAndDelete Insert Update UpdateId Upsert UpsertId Remove RemoveAll",
        WRITES,
        technology=MONGODB,
    ),
]

ECOSYSTEM = Ecosystem(
    CallMatcher(_CLIENTS), CallMatcher(_OPERATIONS), CallMatcher(_HANDLES), conventions=(_gorm_models, named_calls)
)
