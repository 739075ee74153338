"""ADO.NET, Entity Framework Core and MongoDB's driver."""

from collections.abc import Iterator

from graphlin.core.link.values import Foreign
from graphlin.core.system.data.calls import Library, acting, with_async
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.findings import Model, Naming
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
from graphlin.core.system.rules import Argument, Rule, RuleTable

_SET = "*DbSet()* *DbContext().Set()*"
_CONTEXT = "*DbContext()"
_MONGO = "*IMongoCollection()* *.GetCollection()*"
_CONFIGURES = RuleTable(
    [Rule("*EntityTypeBuilder()* *ModelBuilder().Entity()*", "ToTable"), Rule("*ModelBuilder()", "Entity")]
)


def _entity_models(subjects: Subjects) -> Iterator[Model]:
    """`ToTable` wins over `[Table]`, that over the name of the context's set, and that over the class's."""
    scene, file = subjects.scene, subjects.scene.file
    for cls in subjects.own_classes():
        bases = scene.evaluator.members.lineage(cls) if cls.definition.bases else ()
        if any(type(base) is Foreign and base.name.endswith("DbContext") for base in bases):
            for name, indices in (cls.definition.members or {}).items():
                values = scene.evaluator.members.of(cls, name)
                sets = tuple(each for each in values if type(each) is Foreign and each.name.endswith("DbSet()"))
                for entity in subjects.of(sets):
                    yield Model(subjects.spot(cls, file.bindings[indices[0]]), entity.key, name, Naming.CONVENTION)
    for match in scene.matches(_CONFIGURES):
        site = match.site
        if site.call.name == "ToTable":
            table = subjects.text(site, Argument(0, "name"))
            for entity in subjects.of((match.callee.via,)) if table and match.callee.via else ():
                yield Model(acting(scene, site), entity.key, table, Naming.CONFIGURED)
        else:
            for entity in subjects.of(scene.evaluator.calls.result(site)):
                name = subjects.classes[entity.key].definition.name.rpartition(".")[2]
                yield Model(acting(scene, site), entity.key, name, Naming.CLASS)


_CLIENTS = [
    Client("*", "NpgsqlConnection NpgsqlDataSourceBuilder", "postgres"),
    Client("*NpgsqlDataSource", "Create", "postgres"),
    Client("*", "UseNpgsql AddNpgsqlDataSource AddNpgsqlDbContext", "postgres", written="*"),
    Client("*", "SqlConnection UseSqlServer AddSqlServerDbContext", "sqlserver", written="*"),
    Client("*", "MySqlConnection UseMySql UseMySQL", "mysql", written="*"),
    Client("*", "SqliteConnection SQLiteConnection UseSqlite", "sqlite", Argument(), written="*"),
    Client("*", "MongoClient", MONGODB),
]
_HANDLES = [Carries(_CONTEXT, "Entry"), Named("*", "GetCollection", registry="collection", technology=MONGODB)]
_OPERATIONS = [
    Operation(_SET, "Include", READS, related=Argument(0)),
    Operation(
        _SET,
        with_async(
            "Find First FirstOrDefault Single SingleOrDefault Last LastOrDefault Any All Count LongCount Sum Max Min "
            "ToList ToArray ToDictionary Load"
        )
        + " Where Select OrderBy OrderByDescending GroupBy AsNoTracking AsQueryable AsAsyncEnumerable ProjectTo",
        READS,
    ),
    Operation(
        _SET, with_async("Add AddRange Update UpdateRange Remove RemoveRange ExecuteUpdate ExecuteDelete"), WRITES
    ),
    Operation(_CONTEXT, with_async("Add AddRange Update UpdateRange Remove RemoveRange"), WRITES, (Of.ARGUMENTS,)),
    Operation(_CONTEXT, with_async("SaveChanges"), WRITES, (Of.CHANGED,)),
    Operation(
        "*RepositoryBase()", "GetByIdAsync GetBySpecAsync FirstOrDefaultAsync ListAsync CountAsync AnyAsync", READS
    ),
    Operation("*RepositoryBase()", "AddAsync AddRangeAsync UpdateAsync DeleteAsync DeleteRangeAsync", WRITES),
    Operation(_MONGO, with_async("Find CountDocuments Aggregate AsQueryable"), READS, technology=MONGODB),
    Operation(
        _MONGO,
        with_async("InsertOne InsertMany UpdateOne UpdateMany ReplaceOne DeleteOne DeleteMany FindOneAndUpdate"),
        WRITES,
        technology=MONGODB,
    ),
]
_NAME = Argument(0, "name")
_MIGRATIONS = [
    Migrates("*MigrationBuilder()", "CreateTable", None, _NAME),
    Migrates("*MigrationBuilder()", "DropTable", _NAME, None),
    Migrates("*MigrationBuilder()", "RenameTable", _NAME, Argument(2, "newName")),
]

ECOSYSTEM = Ecosystem(
    Library(_CLIENTS),
    Library(_OPERATIONS),
    Library(_HANDLES),
    Library([Mark("- System.ComponentModel.*", "Table TableAttribute", Argument(0))]),
    Library(_MIGRATIONS),
    (_entity_models,),
)
