import pytest

from graphlin.core.system.data.ddl import schema_steps
from graphlin.core.system.data.naming import in_schema
from graphlin.core.system.data.sql import table_uses
from tests.extraction.cases import describe
from tests.support.linking import Mapped

PASSWORD = "tr0ub4dor"
SHOP = {
    "compose.yaml": f"""services:
  till: {{build: till}}
  ledger:
    build: ledger
    environment: {{BROKER: "amqp://ledger:{PASSWORD}@broker/"}}
  report: {{build: report}}
  db: {{image: postgres}}
  cache: {{image: redis}}
  broker: {{image: rabbitmq}}
""",
    "till/app.py": f"""import redis
def sell():
    redis.from_url("redis://:{PASSWORD}@cache:6379").rpush("sales", "1")
""",
    "ledger/Program.cs": f"""using Npgsql;
using StackExchange.Redis;
class Program {{
    void Take() => ConnectionMultiplexer.Connect("cache,password={PASSWORD}").GetDatabase().ListLeftPop("sales");
    static void Book() {{
        var command = new NpgsqlConnection("Server=db;Username=ledger;Password={PASSWORD};").CreateCommand();
        command.CommandText = "INSERT INTO sales (key) " + "VALUES ('" + "{PASSWORD} {PASSWORD}" + "')";
    }}
}}
""",
    "report/index.js": f"""const {{ Pool }} = require("pg");
const pool = new Pool({{ connectionString: "postgres://report:{PASSWORD}@db/shop?password={PASSWORD}" }});
const total = () => pool.query("SELECT sum(amount) FROM sales WHERE key = '{PASSWORD}'");
""",
    "report/schema.prisma": f"""datasource db {{
  provider = "postgresql"
  url      = "postgresql://report:{PASSWORD}@db/shop"
}}
""",
    "report/queries.sql": f"-- name: Open :one\nSELECT * FROM sales WHERE key = '{PASSWORD}';\n",
}


def test_show_names_a_tables_writer_and_reader_with_their_lines(project):
    shown = project.write(SHOP).run("show", "table:sales").stdout
    for expected in ("Program.Book", "ledger/Program.cs:7", "total", "report/index.js:3"):
        assert expected in shown


def test_impact_crosses_a_table_to_its_reader_in_another_service(project):
    assert "report/index.js" in project.write(SHOP).run("impact", "function:Program.Book").stdout


def test_a_foreign_key_adds_its_table_to_the_impact_but_no_user_of_that_table(project):
    project.write(
        {
            "schema.sql": "create table readers (id int);\ncreate table loans (reader int references readers);\n",
            "app.py": "import sqlite3\ndef overdue():\n    sqlite3.connect('a').execute('select * from loans')\n",
        }
    )
    shown = project.run("impact", "table:readers").stdout
    assert "loans" in shown
    assert "overdue" not in shown


def test_a_connections_password_is_not_exported_or_stored(project):
    project.write(SHOP)
    exports = [project.run("export", "--format", form).stdout for form in ("json", "mermaid", "dot")]
    assert all("sales" in export and PASSWORD not in export for export in exports)
    assert PASSWORD.encode() not in project.stored_bytes()


def test_renaming_a_table_moves_the_edges_of_files_that_did_not_change():
    model = "from sqlalchemy.orm import DeclarativeBase\nclass Book(DeclarativeBase):\n    __tablename__ = {!r}\n"
    use = "from sqlalchemy import select\nfrom models import Book\ndef every():\n    select(Book)\n"
    mapped = Mapped({"models.py": model.format("books"), "shelf.py": use})
    mapped.edit({"models.py": model.format("volumes")})
    assert describe(mapped, "system edges") == ["shelf.py#every reads -> table:/volumes"]


@pytest.mark.parametrize(
    ("statement", "uses"),
    [
        ("SELECT extract(year FROM placed) FROM orders", "reads orders"),
        ("SELECT a FROM one, two WHERE x = :x", "reads one, reads two"),
        ("SELECT * FROM unnest($1)", ""),
        ("SELECT * FROM `shop`.`order` LIMIT ?, ?", f"reads {in_schema('shop', 'order')}"),
        ("SELECT * FROM items i WHERE 1 = 1 {} ORDER BY {}", "reads items"),
        ("SELECT * FROM events_{} WHERE id = 1", ""),
        ("SELECT id FROM jobs FOR UPDATE SKIP LOCKED", "reads jobs"),
        ("INSERT OR REPLACE INTO seen VALUES (?)", "writes seen"),
        ("INSERT INTO hits (n) VALUES (1) ON DUPLICATE KEY UPDATE n = n + 1", "writes hits"),
        ("UPDATE users SET {} WHERE id = %(id)s", "writes users"),
        ("DELETE FROM carts USING users WHERE users.id = carts.owner", "writes carts, reads users"),
        ("WITH gone AS (DELETE FROM carts RETURNING *) SELECT count(*) FROM gone", "writes carts"),
        ("TRUNCATE TABLE logs", "writes logs"),
        ("SELECT * INTO archive FROM logs", "writes archive, reads logs"),
        ("UPDATE TOP (1) jobs SET taken = 1", "writes jobs"),
        ("DELETE c FROM carts c JOIN users u ON u.id = c.owner", "writes carts, reads users"),
        ("WITH logs AS (SELECT * FROM logs) SELECT * FROM logs", "reads logs"),
        ('SELECT * FROM "audit.log"', "reads audit.log"),
        ("SELECT name FROM information_schema.tables", ""),
        ("select the right one from the list below, please", ""),
    ],
)
def test_what_a_statement_reads_and_writes(statement, uses):
    assert ", ".join(f"{relation} {table}" for relation, table in table_uses(statement)) == uses


def test_each_engines_way_to_rename_a_table_is_followed():
    script = "RENAME TABLE a TO b, c TO d; ALTER TABLE e RENAME f; EXEC sp_rename 'dbo.g', 'h';"
    in_dbo = (in_schema("dbo", "g"), in_schema("dbo", "h"))
    assert [step[:2] for step in schema_steps(script)] == [("a", "b"), ("c", "d"), ("e", "f"), in_dbo]


def test_a_statement_that_cannot_be_parsed_is_a_gap():
    mapped = Mapped({"a.py": "import psycopg\npsycopg.connect().execute('SELECT (( FROM a JOIN b')\n"})
    assert mapped.gaps["a.py"].limits == ("SQL that could not be parsed",)


def test_a_long_query_on_an_untyped_session_keeps_its_table():
    model = "from sqlalchemy.orm import DeclarativeBase\nclass Book(DeclarativeBase):\n    __tablename__ = 'books'\n"
    mapped = Mapped({"a.py": f"{model}def clear(db):\n    db.query(Book){'.filter()' * 20}.delete()\n"})
    assert "a.py#clear writes -> table:/books" in describe(mapped, "system edges")


def test_a_path_that_ends_in_a_backslash_does_not_hide_what_follows():
    script = "INSERT INTO paths VALUES ('C:\\', 'it\\'s');\nCREATE TABLE after (id int);"
    assert [step[:3] for step in schema_steps(script)] == [("", "after", 2)]


@pytest.mark.parametrize(
    ("path", "piece"),
    [
        ("a.sql", "ALTER TABLE a_very_long_name_for_a_table_of_this_kind ADD x; "),
        ("a.sql", "create table a (key b, index c d e "),
        ("a.sql", "/* ' drop table ["),
        ("a.prisma", "model A {\n"),
        ("changelog.xml", "<!-- <createTable "),
        ("AMapper.xml", '<mapper namespace="a"><select '),
    ],
)
def test_a_large_unfinished_schema_is_read_without_stalling(path, piece):
    assert describe(Mapped({path: piece * 20_000}), "system edges") == []
