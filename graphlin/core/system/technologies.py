"""The stores and brokers that Graphlin knows by their images and addresses."""

import re

from attrs import frozen

from graphlin.model.graph import Kind

SQL = "sql"
"""Any relational engine, for code that does not say which."""


@frozen
class Technology:
    name: str
    kind: Kind
    images: str
    """A pattern for the last part of an image's name."""
    schemes: str = ""
    is_relational: bool = False
    is_hosted: bool = False
    """It is never a container of the deployment, so its absence from there says nothing."""


_STORE, _QUEUE = Kind.DATASTORE, Kind.QUEUE
TECHNOLOGIES = {
    technology.name: technology
    for technology in (
        Technology(
            "postgres",
            _STORE,
            r"postgres(ql)?|postgis|pgvector|timescaledb(-ha)?|cockroach|spilo.*",
            "postgres postgresql pgsql",
            True,
        ),
        Technology("mysql", _STORE, r"mysql(-server)?|mariadb|percona(-server)?", "mysql mariadb mysql2", True),
        Technology("sqlserver", _STORE, r"mssql.*|azure-sql-edge", "sqlserver mssql", True),
        Technology("oracle", _STORE, r"oracle-(xe|free)", "oracle", True),
        Technology("sqlite", _STORE, "", "sqlite sqlite3 file", True, True),
        Technology("h2", _STORE, "", "h2 hsqldb", True, True),
        Technology("clickhouse", _STORE, r"clickhouse(-server)?", "clickhouse"),
        Technology("mongodb", _STORE, r"mongo(db)?(-community-server|-atlas-local)?|ferretdb|documentdb.*", "mongodb"),
        Technology("redis", _STORE, r"redis(-stack(-server)?)?|valkey|keydb|dragonfly", "redis rediss valkey"),
        Technology("memcached", _STORE, r"memcached", "memcached"),
        Technology("elasticsearch", _STORE, r"elasticsearch(-oss)?|opensearch"),
        Technology("cassandra", _STORE, r"cassandra|scylla"),
        Technology("neo4j", _STORE, r"neo4j", "neo4j bolt"),
        Technology("couchdb", _STORE, r"couchdb|couchbase"),
        Technology("influxdb", _STORE, r"influxdb"),
        Technology("etcd", _STORE, r"etcd"),
        Technology("search", _STORE, r"meilisearch|typesense|solr|qdrant|weaviate|milvus|chroma"),
        Technology("s3", _STORE, r"minio|azurite|fake-gcs-server", "s3", is_hosted=True),
        Technology("dynamodb", _STORE, r"dynamodb-local", is_hosted=True),
        Technology("kafka", _QUEUE, r"(cp-|docker-)?kafka(-native|-kraft)?|cp-server|redpanda", "kafka"),
        Technology("rabbitmq", _QUEUE, r"rabbitmq", "amqp amqps pyamqp"),
        Technology("nats", _QUEUE, r"nats(-streaming)?", "nats"),
        Technology("activemq", _QUEUE, r"activemq.*|artemis"),
        Technology("pulsar", _QUEUE, r"pulsar", "pulsar"),
        Technology("mqtt", _QUEUE, r"(eclipse-)?mosquitto|emqx", "mqtt"),
        Technology("sqs", _QUEUE, r"elasticmq(-native)?", "sqs", is_hosted=True),
    )
}
_BY_SCHEME = {scheme: each for each in TECHNOLOGIES.values() for scheme in each.schemes.split()}


def image_name(image: str) -> str:
    """Without its registry, owner, tag or digest."""
    names = image.partition("@")[0].split("/")
    name = names[-1].partition(":")[0]
    return f"{names[-2]}-{name}" if name == "server" and len(names) > 1 else name


def technology_of_image(image: str) -> Technology | None:
    name = image_name(image)
    return next((each for each in TECHNOLOGIES.values() if name and re.fullmatch(each.images, name)), None)


def technology_of_scheme(scheme: str) -> Technology | None:
    """Takes such forms as `postgresql+psycopg` and `jdbc:mysql`."""
    return next((_BY_SCHEME[word] for word in re.split(r"[+:]", scheme.lower()) if word in _BY_SCHEME), None)


def serves(technology: str, wanted: str) -> bool:
    return technology == wanted or (
        wanted == SQL and technology in TECHNOLOGIES and TECHNOLOGIES[technology].is_relational
    )
