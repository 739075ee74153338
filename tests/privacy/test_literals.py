"""Only what linking needs of a string literal is cached."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.privacy import storable_literal

NOISE = "q7Zr2Kx9Vb4Nm1Lp8Tc3Hd6Ws5"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "votes",
        "DB_PASSWORD",
        "PRODUCT_CATALOG_SERVICE_ADDR",
        "hipstershop.ProductCatalogService",
        "redis:6379",
        "kafka1:9092,kafka2:9092",
        "orders.*.created",
        "@scope/package",
        "../models/user",
        "/reset-password/{token}",
        "/users/:id?",
        "GET /users/{id}",
        "articles/<int:year>/",
        r"^articles/(?P<year>[0-9]{4})/$",
        "api/[controller]",
        "{}/api/v1/items/{}",
        "http://{}:8080/cart",
        "https://api.stripe.com/v1/charges",
        "jdbc:postgresql://db:5432/shop",
        "sqlite:///data/app.db",
        "SELECT id FROM votes WHERE id = %s",
        'insert into "votes" (id) values ($1)',
    ],
)
def test_names_and_addresses_stay_whole(text):
    assert storable_literal(text) == text


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("postgres://app:hunter2@db:5432/app?sslkey=x", "postgres://db:5432/app"),
        ("postgres://{}:{}@db/app", "postgres://db/app"),
        ("amqp://guest:p@ss/w#rd@broker/", "amqp://broker/"),
        ("redis://a:b@c", "redis://c"),
        ("http://web:80/users/@me", "http://web:80/users/@me"),
        ("jdbc:sqlserver://db;password=hunter2", "jdbc:sqlserver://db"),
        ("root:hunter2@tcp(db:3306)/shop?x=1", "tcp(db:3306)/shop"),
        (f"https://example.com/hook/{NOISE}/run", "https://example.com/hook/{}/run"),
        ("https://hooks.slack.com/services/T0/B0/" + "X" * 24, "https://hooks.slack.com/services/T0/B0/{}"),
        (f"/hook/{NOISE}?key=hunter2", "/hook/{}"),
        ("/a?k=hunter2", "/a"),
        ("Server=db;Username=a;Password=hunter2;Database=x", "Server=db;Database=x"),
        ("host=db password=hunter2 dbname=x", "host=db dbname=x"),
        ("cache:6379,password=hunter2", "cache:6379"),
        ("UPDATE users SET a = 'it''s', b = \"hunter2\" -- note", "UPDATE users SET a = '', b = \"_\""),
        ("INSERT INTO t VALUES ($$hunter2$$, 4111111111111111, 'open", "INSERT INTO t VALUES ('', '', ''"),
    ],
)
def test_what_linking_does_not_need_is_cut(text, stored):
    assert storable_literal(text) == stored


@pytest.mark.parametrize(
    "text",
    [
        "Select a choice from the list",
        "Hello, world",
        NOISE,
        "ghp_" + "a" * 36,
        "S3cr3t!pass",
        "password=hunter2",
        "password:hunter2",
        "ann@example.com",
        "wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
        "3f2b8c1e-9a4d-4e7b-8c6f-1d2e3f4a5b6c",
        "select " * 50_000,
    ],
    ids=lambda text: text[:20],
)
def test_prose_and_secrets_are_dropped(text):
    assert storable_literal(text) is None


@given(st.text(), st.sampled_from(["", "http://host/", "/", "select a from ", "a="]))
def test_a_generated_token_survives_in_no_literal(text, prefix):
    assert NOISE not in (storable_literal(f"{prefix}{text}/{NOISE}") or "")
