"""Secrets go, ordinary code stays, and what parsed before still parses."""

import ast
import json
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.privacy import MARK, is_credential_file, mask, redact, terminal_text

# Put together here, so that no scanner takes this file for a leak.
NOISE = "q7Zr2Kx9Vb4Nm1Lp8Tc3Hd6Ws5Yf0GjAe7Uo2Ri"
TOKENS = [
    "AKIA" + "IOSFODNN7EXAMPLE",
    "ghp_" + NOISE[:36],
    "ghp_" + "a" * 36,
    "github_pat_" + NOISE,
    "glpat-" + NOISE[:20],
    "xoxb-" + "1234567890-" + NOISE[:24],
    "sk_" + "live_" + NOISE[:24],
    "sk-" + "ant-api03-" + NOISE,
    "sk-" + "proj-" + NOISE,
    "AIza" + NOISE[:35],
    "SG." + NOISE[:22] + "." + NOISE,
    "npm_" + NOISE[:36],
    "hf_" + NOISE[:34],
    "123456789:" + "AA" + NOISE[:33],
    "eyJ" + "hbGciOiJub25lIn0." + "eyJzdWIiOiIxMjM0NTY3ODkwIn0." + NOISE,
]
KEY_LINES = [(NOISE * 2)[:64], "+" + (NOISE * 2)[5:68], "Zm9v=="]
PRIVATE_KEY = ["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA " + "PRIVATE KEY-----"]
PYTHON, SCRIPT = "import os\n", "import x from 'x';\n"


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("template", ["{}", 'x = f("{}")', "# see {} here", "a:\n  - b={}\n"])
def test_a_providers_token_goes_wherever_it_stands(token, template):
    assert redact(template.format(token)) == template.format(MARK)


@pytest.mark.parametrize("secret", ["hunter2", "swordfish", "Tr0ub4dor-x_3", "pässwörd9"])
@pytest.mark.parametrize(
    "template",
    [
        PYTHON + 'password = "§"',
        PYTHON + "DB_PASSWORD: str = '§'",
        PYTHON + 'connect(host="db", passwd="§", port=1)',
        PYTHON + 'config["api_key"] = b"§"',
        PYTHON + 'SECRET_KEY = (\n    "§"\n)',
        PYTHON + 'os.environ.get("DB_PASSWORD", "§")',
        PYTHON + 'os.getenv("CLIENT_SECRET") or "§"',
        PYTHON + 'if password == "§": pass',
        PYTHON + 'secret: SecretStr = SecretStr("§")',
        PYTHON + 'private_key = """§"""',
        PYTHON + 'run("PGPASSWORD=§ psql")',
        PYTHON + '# don\'t ship: password = "§"',
        SCRIPT + "const o = { apiKey: '§', a: 1 };",
        SCRIPT + "const s = process.env.JWT_SECRET || '§';",
        SCRIPT + "const authToken =\n  `§`;",
        SCRIPT + 'send("{\\"password\\": \\"§\\"}")',
        'package main\nfunc f() { dbPass := "§" }',
        'package main\nvar dsn = "root:§@tcp(db:3306)/shop"',
        'use std::env;\nconst PASSWORD: &str = "§";',
        'package a;\nsource.setPassword("§");',
        'using System;\nOpen("Server=db;User Id=sa;Password=§;Database=x");',
        'using System;\npublic string ApiKey { get; private set; } = "§";',
        'use std::env;\nstatic PASSWORD: &str = r#"§"#;',
        'use std::env;\nlet s = env::var("JWT_SECRET").unwrap_or("§".to_string());',
        'use std::env;\nlet s = env::var("JWT_SECRET")\n    .unwrap_or_else(|_| "§".into());',
        'package a;\n@Value("${db.password:§}") String p;',
        PYTHON + 'requests.get(url, auth=("bob", "§"))',
        PYTHON + "pika.PlainCredentials(user, '§')",
        PYTHON + 'smtp.login(\n    "bob@example.com",\n    "§",\n)',
        'package main\nfunc f() { r.SetBasicAuth("bob", "§") }',
        'package a;\nDriverManager.getConnection("jdbc:h2:mem:a", "sa", "§");',
        PYTHON + 'pymysql.connect("db", "app", "§", "shop")',
        PYTHON + 'url = "postgres://app:" + "§" + "@db/shop"',
        "const db = new Sequelize('shop', 'app', '§', {host: 'db'});",
        '<?php $db = new PDO("mysql:host=db", "app", "§");',
        "jdbc:oracle:thin:scott/§@db:1521/shop",
        "test: mysqladmin ping -uroot -p§ --silent",
        'test: ["CMD", "redis-cli", "-a", "§", "ping"]',
        "NEO4J_AUTH: neo4j/§\n",
        "db:\n  password: §\n  host: db\n",
        "db:\n  password: § # the old one\n",
        "db:\r\n  password: §\r\n",
        "db: {user: a, password: §, host: db}",
        "password: &shared §\n",
        "password: |\n  §\nhost: db\n",
        "environment:\n  - POSTGRES_PASSWORD=§\n  - A=b",
        'environment: ["REDIS_PASS=§", "A=b"]',
        "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: HOST\n    value: db",
        'env:\r\n  - name: "API_TOKEN"\r\n    value: "§"\r\n',
        "env:\n  - value: §\n    name: DB_PASSWORD\n",
        "kind: Secret\nmetadata:\n  name: db\nstringData:\n  anything: §\ntype: Opaque\n",
        '[{"name": "DB_PASSWORD", "value": "§"}]',
        '{"clientSecret":"§","host":"db"}',
        "password: ${DB_PW:-§}",
        "url: postgres://app:${DB_PASSWORD:-§}@db/app",
        "spring.datasource.password=§\n",
        "spring.datasource.password=${DB_PASSWORD:§}\n",
        "[db]\n  password = §\n",
        "export AWS_SECRET_ACCESS_KEY=§ && run",
        "ENV DB_PASSWORD §\n",
        "command: redis-server --requirepass § --port 1",
        'command: ["redis-server", "--requirepass", "§"]',
        "mysql --password=§ shop",
        "curl -u admin:§ https://example.com",
        "<password>§</password>",
        '<add key="ApiKey" value="§" />',
        "postgres://app:§@db:5432/app",
        "redis://:§@cache",
        "jdbc:mysql://db/shop?user=a&password=§&ssl=true",
        "host=db user=a PASSWORD=§ dbname=x",
        "CREATE USER app WITH PASSWORD '§';",
        "CREATE USER app IDENTIFIED BY '§';",
    ],
)
def test_a_value_with_a_secrets_name_goes(template, secret):
    assert redact(template.replace("§", secret)) == template.replace("§", MARK)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("amqp://guest:§@broker/", "p@ss/w#rd"),
        ("https://§@github.com/a/b.git", NOISE),
        ("https://§@o1.ingest.sentry.io/42", "0f3a9c1e7b5d4f6a8c2e0b9d7f5a3c1e"),
        ("https://hooks.slack.com/services/T000/B000/§", "X" * 24),
        ("https://discord.com/api/webhooks/1234/§", NOISE),
        ("https://example.com/hook/§/run", "3f2b8c1e-9a4d-4e7b-8c6f-1d2e3f4a5b6c"),
        ("https://example.com/a?sig=§&b=1", NOISE),
        ('headers = {"X": "Bearer §"}', "abc123def456"),
        ("curl -H 'Authorization: Basic §'", "dXNlcjpwYXNz"),
        ('{"Authorization": "§"}', "Token " + NOISE),
        ("DB_PASSWORD_PROD: §", "hunter2-prod"),
        ('key = "§"', NOISE),
        ("passphrase: §\n", "correct horse battery staple"),
        ('SECRET_KEY = "§"', "django-insecure-$k(7%z!x#p@=w)2^e&u*"),
        ("password: §\n", "P@ss(w0rd)!"),
    ],
)
def test_other_secrets_go(template, secret):
    assert redact(template.replace("§", secret)) == template.replace("§", MARK)


@pytest.mark.parametrize(
    "text",
    [
        PYTHON + 'password = request.POST["password"]',
        PYTHON + "def login(password: str, token: Token = None, secret=other):\n    self.password = password1",
        PYTHON + "class User:\n    password: str\n    api_key: Optional[str] = None",
        PYTHON + "connect(PASSWORD=DB_PASSWORD, token=token)",
        PYTHON + 'fields = ("password", "email")',
        PYTHON + 'pw = getpass("Password: ") + suffix("x")',
        PYTHON + 'url = "/login?password=" + password + "&next=1"',
        PYTHON + 'url = f"/a?password={quote(self.password, safe=x)}"',
        PYTHON + 'headers = {"Authorization": f"Bearer {token}"}',
        PYTHON + '@app.post("/reset-password/{token}")\ndef reset(token): ...',
        PYTHON + 'RESET_PASSWORD = "/auth/reset-password"\nTOKEN_URL = "login/access-token"',
        PYTHON + 'errors = {"password": "Password is required"}',
        PYTHON + 'ACCESS_TOKEN = "access_token"\nAPI_KEY = "STRIPE_API_KEY"',
        PYTHON + 'def f() -> Token:\n    """Makes one."""',
        PYTHON + 'a = {"x": d.get("secret"),\n     "y": 1}',
        PYTHON + "# First pass: collect the names",
        PYTHON + 'key = "user_profile_2024"\ntoken = "NAME"',
        PYTHON + "def test_sk_learn_is_imported_only_once_per_process_2(): ...",
        SCRIPT + 'const type = hidden ? "password" : "text";',
        SCRIPT + "interface A {\n  password: string;\n  token: Token\n}\nsave({ password: hashed, secret });",
        SCRIPT + 'fetch(url, { credentials: "include" });',
        SCRIPT + "const url = `postgres://${user}:${password}@${host}/db`;",
        SCRIPT + 'const s = `${user.password}:${a.token ? "x" : "y"}`;',
        PYTHON + 'login(request, user)\nroutes.login(app, "/login")',
        'test: ["CMD", "mysql", "-p", "shop"]\nrun: mysql -P3306 -p$DB_PASSWORD && mkdir -pv a',
        "password = request.POST['password']",
        "post({\n  password: $scope.data.password\n})",
        "POSTGRES_PASSWORD: ${DB_PASSWORD}",
        "- POSTGRES_PASSWORD=${POSTGRES_PASSWORD:?Variable not set}",
        "- DB_PASSWORD=$DB_PASSWORD",
        "url: postgres://app:${DB_PASSWORD?Variable not set}@db:5432/app",
        "password: {{ .Values.password }}\ntoken: ${{ secrets.TOKEN }}",
        "POSTGRES_PASSWORD_FILE: /run/secrets/db-password",
        "secrets:\n  - db-password\nsecrets: [db-password]",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
        "- name: HOST\n  value: db\n- name: DB_PASSWORD\n  value: $(OTHER)",
        "secretName: db-secret-v2\nautomountServiceAccountToken: false",
        '{"jsonwebtoken": "^9.0.2", "generate-password": "1.7.1"}',
        "http://localhost:8080/users/@me and https://api.stripe.com/v1/payment_intents",
        "image: redis@sha256:" + "ab12" * 16,
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (yaml.safe_load, "tls:\n  pem: |\n" + "".join(f"    {line}\n" for line in PRIVATE_KEY) + "host: db\n"),
        (json.loads, json.dumps({"pem": "\n".join(PRIVATE_KEY), "host": "db"})),
        (tomllib.loads, 'pem = """\n' + "\n".join(PRIVATE_KEY) + '\n"""\nhost = "db"\n'),
        (ast.literal_eval, "{'host': 'db', 'pem': (\n" + "".join(f'"{line}\\n"\n' for line in PRIVATE_KEY) + ")}"),
    ],
)
def test_a_private_key_goes_and_its_file_still_parses(parse, text):
    redacted = redact(text)
    assert parse(redacted)["host"] == "db"
    assert not any(line in redacted for line in KEY_LINES)
    assert redacted.count("\n") == text.count("\n")


VALUES = st.one_of(st.text(max_size=30), st.text("ab1 \\'\"{}[]:#,$&*!|>-", max_size=12), st.integers(), st.booleans())
NAMES = st.sampled_from(["password", "api_key", "token", "DB_PASS", "secret", "key", "name", "value"])
SETTINGS = st.dictionaries(NAMES, VALUES | st.dictionaries(NAMES, VALUES) | st.lists(VALUES, max_size=2))


@given(SETTINGS, st.sampled_from([None, 2]))
def test_redacted_json_parses(settings, indent):
    assert json.loads(redact(json.dumps(settings, indent=indent))).keys() == settings.keys()


@given(SETTINGS, st.sampled_from([(False, None), (False, "'"), (True, '"')]))
def test_redacted_yaml_parses(settings, style):
    text = yaml.safe_dump(settings, default_flow_style=style[0], default_style=style[1])
    assert yaml.load(redact(text), yaml.BaseLoader).keys() == settings.keys()


def test_numbers_go_from_json_and_toml():
    assert json.loads(redact('{"password": 12345678, "port": 1}')) == {"password": MARK, "port": 1}
    assert tomllib.loads(redact("[db]\npassword = 12345678\nport = 1\n")) == {"db": {"password": MARK, "port": 1}}


PIECES = st.sampled_from(
    ["password", "token", "=", ": ", '"', "'", "\n", "://", "@", "é", "a1", " ", "${", "\\", NOISE]
)


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_masking_keeps_every_offset_and_line_and_whole_characters(text):
    source = text.encode()
    masked = mask(source)
    assert all(new == old or (new == 0x1A and old != 0x0A) for old, new in zip(source, masked, strict=True))
    masked.decode()


@pytest.mark.parametrize(
    "piece", ["password=", 'token="', "secret: '", "a://b:", "eyJ", "sk-", "key", "a", "@tcp(", "mysql ", "auth("]
)
def test_a_huge_line_is_got_through(piece):
    """A pattern that was quadratic here would not finish."""
    line = (piece * (100_000 // len(piece))).encode()
    assert mask(line + b'\npassword = "hunter2"').endswith(b'"' + b"\x1a" * 7 + b'"')


@pytest.mark.parametrize(
    "path",
    [".env", "api/.env.local", "prod.env", ".ssh/config", "a/id_rsa", "tls/server.KEY", ".npmrc", "k8s/db-secret.yaml"],
)
def test_credential_files(path):
    assert is_credential_file(path)


@pytest.mark.parametrize("token", TOKENS)
def test_a_file_named_after_a_token_is_a_credential_file(token):
    assert is_credential_file(f"dump/{token}.py") and is_credential_file(f"{token}/a.py")


@pytest.mark.parametrize("path", ["env.py", "alembic/env.py", "secrets.py", "src/credentials.ts", "keys/index.js"])
def test_code_about_credentials_is_not_a_credential_file(path):
    assert not is_credential_file(path)


def test_terminal_text_cannot_move_the_cursor_or_start_a_line():
    assert terminal_text("é\x1b[2J\n\x9b\u202e\udcff") == r"é\x1b[2J\n\x9b\u202e\udcff"


@pytest.mark.parametrize(
    "template",
    [
        "DB_PW: %s\n",
        'pw = "%s"\n',
        "REDIS: cache:6379,password=%s\n",
        "JAVA_OPTS: -Dspring.datasource.password=%s -Xmx1g\n",
        "env: [{name: API_KEY, value: %s}]\n",
        "cache: {command: redis-server --requirepass %s}\n",
    ],
)
def test_a_secret_that_is_a_plain_word_goes_and_nothing_else_does(template):
    assert redact(template % "swordfish") == template % "REDACTED"
