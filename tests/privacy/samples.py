"""Made-up passwords, each in a small file of its own, in the places where people write them."""

from itertools import product

_WORDS = ["Summer", "winter", "Falcon", "maple", "Harbor", "ORCHID", "tiger", "Copper", "velvet", "Nimbus", "pebble"]
_ENDINGS = ["2024", "1987", "gate", "Road", "_77", "wood", "Hill9", "2031x", "stone", "Lake", "4you", "_blue", "bird"]
_GENERATED = "q7Zr2Kx9Vb4Nm1Lp8Tc3Hd6W"

_FLASK = "from flask import Flask\napp = Flask(__name__)\n"
_EXPRESS = "const app = require('express')();\n"
_COMPOSE = "services:\n  web:\n    image: nginx\n"
_POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n    - name: web\n      image: nginx\n"


def _go(imported, body):
    return f'package main\n\nimport "{imported}"\n\nfunc main() {{\n\t{body}\n}}\n'


def _class(body, head=""):
    return f"{head}\nclass App {{\n  {body}\n}}\n"


# In a text, PW stands for a plain password, UPPER for one in capitals, KEY for a generated one, TOKEN for GitHub's.
_SHAPES = [
    ("settings.py", 'from decouple import config\nDB_PASSWORD = config("DB_PASSWORD", default="«PW»")\n'),
    ("settings.py", 'import os\nADMIN = os.environ.get("ADMIN_LOGIN", "«PW»")\n'),
    ("settings.py", 'import os\nvalue = os.getenv("SMTP") or "«PW»"\n'),
    ("settings.py", 'DATABASES = {"default": {"ENGINE": "django.db.backends.mysql", "PASSWORD": "«PW»"}}\n'),
    ("app.py", 'def connect(user="admin", word="«PW»"): ...\n'),
    ("app.py", 'import ftplib\nftplib.FTP("files.acme.io", "deploy", "«PW»")\n'),
    ("app.py", 'ROLES = {"«PW»": "admin"}\n'),
    ("app.py", 'USERS = {"ann": "«PW»"}\nknown = ["«PW»", ("bob", "«PW»")]\n'),
    ("app.py", 'users = {}\nusers["«PW»"] = 1\nprint(users["«PW»"])\n'),
    ("app.py", 'import state\nstate.users["«UPPER»"] = 1\n'),
    ("app.py", 'def header(user):\n    return f"{user}:«PW»"\n'),
    ("app.py", 'line = "login %s «PW»" % "ann"\nother = "{} «PW»".format(1)\n'),
    (
        "app.py",
        'from typing import Annotated, Literal\ndef check(a: Literal["«PW»"], b: Annotated[str, "«PW»"]): ...\n',
    ),
    ("app.py", 'import psycopg\npsycopg.connect("postgresql://shop:«PW»@db/shop").execute("SELECT 1 FROM votes")\n'),
    ("app.py", 'import psycopg\npsycopg.connect("host=db user=shop password=«PW»")\n'),
    ("app.py", "import sqlite3\nsqlite3.connect('a').execute(\"UPDATE users SET word = 'from «PW»' -- join «PW»\")\n"),
    ("app.py", 'import requests\nrequests.get("https://ann:«PW»@rates.acme.io/v1")\n'),
    ("app.py", 'import requests\nrequests.get("https://ann:«PW»/#x@rates.acme.io/v1")\n'),
    ("app.py", 'import requests\nrequests.get("https://rates.acme.io?k=«PW»")\n'),
    ("app.py", 'import requests\nrequests.post("https://hooks.slack.com/services/T0/B0/«KEY»")\n'),
    ("app.py", 'import redis\nredis.from_url("redis://:«PW»@cache/0").publish("votes", "«PW»")\n'),
    ("app.py", 'import redis\nredis.Redis().publish("private-«KEY»", 1)\n'),
    ("app.py", 'import subprocess\nsubprocess.run(["sshpass", "-p", "«PW»", "ssh", "box"])\n'),
    ("app.py", _FLASK + '@app.post("/hook/«KEY»")\ndef hook(): ...\n'),
    ("app.py", _FLASK + '@app.post("/hook/«TOKEN»")\ndef hook(): ...\n'),
    ("app.py", _FLASK + 'HOOK_SECRET = "«PW»"\n@app.post(f"/hook/{HOOK_SECRET}")\ndef hook(): ...\n'),
    ("app.py", _FLASK + 'import os\n@app.post("/in/" + os.getenv("HOOK_SECRET", "«PW»"))\ndef hook(): ...\n'),
    ("app.py", _FLASK + 'import os\napp.config["«UPPER»"] = 1\nos.environ["«UPPER»"]\n'),
    ("test_login.py", 'def test_login(client):\n    """Logs in."""\n    client.login("ann", "«PW»")\n'),
    ("app.js", "const word = process.env.DB_WORD || '«PW»';\n"),
    ("app.js", "const users = {};\nusers['«PW»'] = 1;\n"),
    ("app.js", "const WORD = '«PW»';\nfunction role(users) { users[WORD] = 1; return users[WORD].role; }\n"),
    ("app.js", "const { '«PW»': role } = require('./users');\nconsole.log(role);\n"),
    ("app.js", "function grant(target) { Object.assign(target, { '«PW»': 'admin' }); }\n"),
    ("app.js", "const roles = new Map([['«PW»', 'admin']]);\nmodule.exports = { '«PW»': roles };\n"),
    ("app.js", "const checks = { 'log in with «PW»': () => true, '«KEY»': () => false };\n"),
    ("app.js", "const mysql = require('mysql2');\nmysql.createPool({ host: 'db', user: 'root', password: '«PW»' });\n"),
    ("app.js", "require('mongoose').connect('mongodb+srv://app:«PW»@cluster.acme.io/shop?w=1');\n"),
    ("app.js", "fetch(`https://api.acme.io/v1/${id}?key=«PW»`, { headers: { 'X-Auth': '«PW»' } });\n"),
    ("app.js", "fetch('https://ann:' + '«PW»' + '@api.acme.io/v1');\n"),
    ("app.js", _EXPRESS + "app.get('/export?key=«PW»', (req, res) => res.end());\n"),
    ("app.js", _EXPRESS + "const apiToken = '«PW»';\napp.post(`/bot/${apiToken}`, (req, res) => res.end());\n"),
    ("app.js", "const helper = require('./helper?key=«PW»');\nhelper();\n"),
    ("app.ts", "import { run } from 'https://ann:«PW»@modules.acme.io/run.ts';\nrun();\n"),
    ("app.ts", "import { run } from 'https://modules.acme.io/run.ts?«PW»';\nrun();\n"),
    ("app.ts", "import { run } from './«TOKEN»/run';\nrun();\n"),
    ("app.ts", "enum Logins { Admin = '«PW»' }\ntype Word = '«PW»';\nclass Db { word: Word = '«PW»'; }\n"),
    ("app.ts", "class Logins { '«KEY»' = 1; 'with «PW»'() {} }\n"),
    ("app.tsx", 'export const Form = () => <Login user="ann" word="«PW»"><input value="«PW»" />«PW»</Login>;\n'),
    ("app.test.ts", "it('logs in', async () => { await page.fill('#word', '«PW»'); });\n"),
    ("app.vue", "<script>\nexport default { data: () => ({ word: '«PW»' }) };\n</script>\n"),
    ("main.go", _go("database/sql", 'sql.Open("mysql", "root:«PW»@tcp(db:3306)/shop?tls=true")')),
    ("main.go", _go("flag", 'flag.String("word", "«PW»", "the word")')),
    ("main.go", _go("fmt", 'users := map[string]int{"«PW»": 1}; users["«PW»"] = 2; fmt.Sprintf("%s:«PW»", users)')),
    ("main.go", _go("net/smtp", 'smtp.PlainAuth("", "ann", `«PW»`, "mail.acme.io")')),
    (
        "main.go",
        _go("net/http", 'http.HandleFunc("POST /hook/«KEY»", func(w http.ResponseWriter, r *http.Request) {})'),
    ),
    ("main.go", 'package main\n\ntype Config struct {\n\tWord string `env:"WORD" default:"«PW»"`\n}\n'),
    ("App.java", _class('void run() { DriverManager.getConnection("jdbc:mysql://db/shop", "root", "«PW»"); }')),
    ("App.java", _class('String url = "jdbc:sqlserver://db;user=sa;password=«PW»";')),
    ("App.java", _class('String url = "jdbc:oracle:thin:scott/«PW»@db:1521:shop";')),
    (
        "App.java",
        _class('@Value("${db.word:«PW»}") String word;', "import org.springframework.beans.factory.annotation.Value;"),
    ),
    ("App.java", _class('char[] word = "«PW»".toCharArray(); Object users = java.util.Map.of("ann", "«PW»");')),
    ("App.java", _class('String sql = """\n CREATE USER ann IDENTIFIED BY \'«PW»\'\n""";')),
    (
        "App.cs",
        _class('object c = new SqlConnection("Server=db;User Id=sa;Password=«PW»");', "using System.Data.SqlClient;"),
    ),
    (
        "App.cs",
        _class('object c = ConnectionMultiplexer.Connect("cache:6379,password=«PW»");', "using StackExchange.Redis;"),
    ),
    ("App.cs", _class('string Word { get; set; } = @"«PW»"; string Line(string user) => $"{user}:«PW»";')),
    ("App.cs", _class('object users = new Dictionary<string, int> { ["«PW»"] = 1 }; void Run(string w = "«PW»") {}')),
    ("App.cs", _class('[InlineData("ann", "«PW»")] void LogsIn(string user, string word) { users["«PW»"] = 1; }')),
    ("main.rs", 'fn main() { let word = std::env::var("WORD").unwrap_or("«PW»".into()); }\n'),
    ("main.rs", 'const WORD: &str = r#"«PW»"#;\nfn main() { sqlx::PgPool::connect("postgres://app:«PW»@db/shop"); }\n'),
    ("main.rs", 'fn main() { let line = format!("{}:«PW» {{«PW»}}", 1); match &*line { "«PW»" => (), _ => () } }\n'),
    ("main.rs", 'struct Options {\n    #[arg(long, default_value = "«PW»")]\n    word: String,\n}\n'),
    ("main.rs", 'fn main() { sqlx::query_file!("queries/login.sql", "«PW»"); }\n'),
    ("app.rb", 'DB = Sequel.connect(host: "db", word: "«PW»")\n'),
    ("compose.yaml", _COMPOSE + "    environment:\n      DB_PW: «PW»\n      ADMIN: «PW»\n"),
    ("compose.yaml", _COMPOSE + "    environment:\n      - AUTH=${DB_WORD:-«PW»}\n"),
    ("compose.yaml", _COMPOSE + "    environment:\n      URL: postgres://app:«PW»@db/shop\n"),
    ("compose.yaml", _COMPOSE + "    command: redis-server --requirepass «PW»\n"),
    ("compose.yaml", _COMPOSE + '    entrypoint: ["./wait", "db", "root", "«PW»"]\n'),
    ("compose.yaml", _COMPOSE + '    labels: ["traefik.http.middlewares.a.basicauth.users=ann:«PW»"]\n'),
    ("compose.yaml", "services:\n  job:\n    build:\n      context: https://ann:«PW»@git.acme.io/job.git\n"),
    ("compose.yaml", "services:\n  tool:\n    image: ann:«PW»@registry.acme.io/tool\n"),
    ("compose.yaml", "services:\n  web: [«PW»\n"),
    ("pod.yaml", _POD + "      env:\n        - {name: ADMIN, value: «PW»}\n"),
    ("pod.yaml", _POD + '      args: ["--login", "ann:«PW»"]\n'),
    ("map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {signingSalt: «PW»}\n"),
    ("login.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData:\n  word: «PW»\n"),
    ("Dockerfile", "FROM python\nENV ADMIN «PW»\nARG WORD=«PW»\n"),
    ("Dockerfile", 'FROM python\nRUN echo root:«PW» | chpasswd\nCMD ["serve", "«PW»"]\n'),
    ("Dockerfile", "FROM python\nADD https://ann:«PW»@files.acme.io/a.tgz /a\n"),
    ("Procfile", "web: serve --login ann «PW»\n"),
    ("application.properties", "spring.datasource.url=jdbc:h2:file:./shop;PASSWORD=«PW»\nshop.admin=«PW»\n"),
    ("application.yml", "app:\n  keys:\n    - «PW»\n  users:\n    «PW»: admin\n"),
    ("appsettings.json", '{"ConnectionStrings": {"Shop": "Host=db;Pwd=«PW»"}, "Admins": ["«PW»"]}\n'),
    ("config.json", '{"service": {"login": "«PW»", "url": "amqp://guest:«PW»@rabbit"}}\n'),
    ("nginx.conf", "location / {\n  proxy_pass http://ann:«PW»@web;\n  set $word «PW»;\n}\n"),
    ("package.json", '{"name": "shop", "scripts": {"start": "node app.js «PW»"}}\n'),
    ("package.json", '{"name": "shop", "dependencies": {"ui": "git+https://ann:«PW»@git.acme.io/ui.git"}}\n'),
    ("package.json", '{"name": "shop", "word": «PW»}\n'),
    ("composer.json", '{"scripts": {"start": "php serve.php «PW»"}}\n'),
    ("pyproject.toml", '[project]\nname = "shop"\ndependencies = ["ui @ https://ann:«PW»@files.acme.io/ui.whl"]\n'),
    ("requirements.txt", "--extra-index-url https://ann:«PW»@files.acme.io/simple\n"),
    ("Cargo.toml", '[package]\nname = "shop"\n[dependencies]\nui = { git = "https://ann:«PW»@git.acme.io/ui" }\n'),
    ("pom.xml", "<project><artifactId>shop</artifactId><properties><word>«PW»</word></properties></project>\n"),
    ("build.gradle", "repositories { maven { credentials { username 'ann'; password '«PW»' } } }\n"),
    ("Shop.csproj", '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><Word>«PW»</Word></PropertyGroup></Project>\n'),
    ("schema.prisma", 'datasource db {\n  provider = "mysql"\n  url = "mysql://root:«PW»@db/shop"\n}\n'),
    ("schema.sql", "CREATE TABLE users (word text DEFAULT '«PW»');\nCREATE ROLE app PASSWORD '«PW»';\n"),
    ("queries/login.sql", "-- name: Login :one\nSELECT id FROM users WHERE word = '«PW»';\n"),
    ("openapi.yaml", "paths:\n  /hook/«KEY»:\n    post: {operationId: hook, example: «PW»}\n"),
]


def _samples():
    plain = (word + ending for ending, word in product(_ENDINGS, _WORDS))
    for number, ((name, text), word) in enumerate(zip(_SHAPES, plain, strict=False)):
        kinds = {"KEY": f"{_GENERATED}{number:03}", "TOKEN": f"ghp_{_GENERATED}{number:012}"}
        kinds |= {"PW": word, "UPPER": word.upper()}
        used = {kind: password for kind, password in kinds.items() if f"«{kind}»" in text}
        for kind, password in used.items():
            text = text.replace(f"«{kind}»", password)
        yield from ((password, (f"s{number}/{name}", text)) for password in used.values())


SAMPLES = dict(_samples())
"""Each password, with the path and the text of its file."""
FILES = dict(SAMPLES.values()) | {"compose.yaml": "services:\n  shop: {build: .}\n"}
"""A project that holds every sample. A service runs them, so that their requests and routes are drawn."""


def leaked(text):
    """The paths of the samples whose passwords are in a text, in any case."""
    lowered = (text.decode("latin-1") if isinstance(text, bytes) else text).lower()
    return [path for password, (path, _) in SAMPLES.items() if password.lower() in lowered]
