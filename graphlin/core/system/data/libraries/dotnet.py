"""ADO.NET, Entity Framework Core, Marten and MongoDB's driver."""

from collections.abc import Iterator

from graphlin.core.facts.expressions import Attribute, Element
from graphlin.core.link.nodes import code_id
from graphlin.core.link.values import Foreign, Values
from graphlin.core.system.data.calls import CallMatcher, call_origin, named_owner, with_async
from graphlin.core.system.data.clients import Client
from graphlin.core.system.data.findings import Access, Model, Naming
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
from graphlin.core.system.file_context import Origin
from graphlin.core.system.rules import Argument, Rule, RuleTable

_SET = "*DbSet()* *DbContext().Set()*"
_CONTEXT = "*DbContext()"
_MONGO = "*IMongoCollection()* *.GetCollection()*"
_IDENTITY = {"IdentityUser": "AspNetUsers", "IdentityRole": "AspNetRoles"}
_CONFIGURES = RuleTable(
    [Rule("*EntityTypeBuilder()* *ModelBuilder().Entity()*", "ToTable"), Rule("*ModelBuilder()", "Entity")]
)


def _entity_models(subjects: Subjects) -> Iterator[Model]:
    """`ToTable` wins over `[Table]`, that over the name of the context's set, and that over the class's."""
    context, file = subjects.context, subjects.context.file
    for cls in subjects.own_classes():
        bases = context.evaluator.members.lineage(cls) if cls.definition.bases else ()
        for table in (_IDENTITY.get(base.name.rpartition(".")[2]) for base in bases[1:2] if type(base) is Foreign):
            yield from (Model(subjects.origin(cls), subjects.key(cls), table),) if table else ()
        if any(type(base) is Foreign and base.name.endswith("DbContext") for base in bases):
            for name, indices in subjects.context.evaluator.project.members(cls.file, cls.definition).items():
                for entity in subjects.of(_sets(context.evaluator.members.of(cls, name))):
                    yield Model(subjects.origin(cls, file.bindings[indices[0]]), entity.key, name, Naming.CONVENTION)
    for match in context.matches(_CONFIGURES):
        site = match.site
        if site.call.name == "ToTable":
            table = subjects.text(site, Argument(0, "name"))
            for entity in subjects.of((match.callee.via,)) if table and match.callee.via else ():
                yield Model(call_origin(context, site), entity.key, table, Naming.CONFIGURED)
        else:
            for entity in subjects.of(context.evaluator.calls.result(site)):
                name = subjects.classes[entity.key].definition.name.rpartition(".")[2]
                yield Model(call_origin(context, site), entity.key, name, Naming.CLASS)


def _saved(subjects: Subjects) -> Iterator[Access]:
    """The context is often reached through an interface of the project's own, so its type is not asked."""
    for site in subjects.context.named(("SaveChanges", "SaveChangesAsync")):
        yield from (Access(call_origin(subjects.context, site), WRITES, each) for each in subjects.changed(site))


def _enumerated(subjects: Subjects) -> Iterator[Access]:
    """A `foreach` or a query expression reads a set with no call."""
    context, file = subjects.context, subjects.context.file
    for binding in file.bindings:
        if type(binding.value) is Element and type(binding.value.base) is Attribute:
            for entity in subjects.of(_sets(context.evaluator.evaluate(file, binding.value.base))):
                cited = context.cite(file, binding.line, binding.line)
                yield Access(
                    Origin(file.path, code_id(file, named_owner(file, binding.owner)), (cited,)), READS, entity
                )


def _returned(subjects: Subjects) -> Iterator[Access]:
    """So does a method that returns a set as a sequence."""
    context, file = subjects.context, subjects.context.file
    for index, method in enumerate(file.definitions):
        for written in (each for each in method.returns if type(each) is Attribute):
            if not _sets(context.evaluator.instances(file, method.declared)):
                entities = subjects.of(_sets(context.evaluator.evaluate(file, written)))
                yield from (Access(context.origin_of(index), READS, entity) for entity in entities)


def _sets(values: Values) -> Values:
    return tuple(each for each in values if type(each) is Foreign and each.name.endswith("DbSet()"))


_CLIENTS = [
    Client("*", "NpgsqlConnection NpgsqlDataSourceBuilder", "postgres"),
    Client("*NpgsqlDataSource", "Create", "postgres"),
    Client("*", "UseNpgsql AddNpgsqlDataSource AddNpgsqlDbContext AddMarten", "postgres", written="*"),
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
    Operation("*IDocumentSession() *IQuerySession()", with_async("Query Load"), READS, (), "postgres"),
    Operation("*IDocumentSession()", "Store Insert Update Delete", WRITES, (), "postgres"),
    Operation(
        "*RepositoryBase()", "GetByIdAsync GetBySpecAsync FirstOrDefaultAsync ListAsync CountAsync AnyAsync", READS
    ),
    Operation("*RepositoryBase()", "AddAsync AddRangeAsync UpdateAsync DeleteAsync DeleteRangeAsync", WRITES),
    Operation("*UserManager() *RoleManager()", "FindByIdAsync FindByNameAsync FindByEmailAsync", READS),
    Operation("*UserManager() *RoleManager()", "CreateAsync UpdateAsync DeleteAsync", WRITES),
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
    CallMatcher(_CLIENTS),
    CallMatcher(_OPERATIONS),
    CallMatcher(_HANDLES),
    CallMatcher([Mark("- System.ComponentModel.*", "Table TableAttribute", Argument(0))]),
    CallMatcher(_MIGRATIONS),
    (_entity_models, _saved, _enumerated, _returned),
)
