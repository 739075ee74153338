// What a part is built with: a name to print, and a logo where one is free to use.

import * as logos from "simple-icons";
import type { Box } from "../api/types";

const KNOWN: Record<string, [name: string, logo?: logos.SimpleIcon]> = {
  python: ["Python", logos.siPython],
  go: ["Go", logos.siGo],
  javascript: ["JavaScript", logos.siJavascript],
  node: ["Node.js", logos.siNodedotjs],
  typescript: ["TypeScript", logos.siTypescript],
  java: ["Java", logos.siOpenjdk],
  csharp: ["C#", logos.siDotnet],
  net: [".NET", logos.siDotnet],
  aspnet: ["ASP.NET", logos.siDotnet],
  rust: ["Rust"],
  postgres: ["PostgreSQL", logos.siPostgresql],
  mysql: ["MySQL", logos.siMysql],
  mariadb: ["MariaDB", logos.siMariadb],
  sqlite: ["SQLite", logos.siSqlite],
  redis: ["Redis", logos.siRedis],
  mongodb: ["MongoDB", logos.siMongodb],
  elasticsearch: ["Elasticsearch", logos.siElasticsearch],
  kafka: ["Kafka", logos.siApachekafka],
  rabbitmq: ["RabbitMQ", logos.siRabbitmq],
  nats: ["NATS", logos.siNatsdotio],
  sqs: ["SQS"],
  nginx: ["nginx", logos.siNginx],
  traefik: ["Traefik", logos.siTraefikproxy],
  react: ["React", logos.siReact],
  next: ["Next.js", logos.siNextdotjs],
  django: ["Django", logos.siDjango],
  flask: ["Flask"],
  fastapi: ["FastAPI", logos.siFastapi],
  express: ["Express", logos.siNodedotjs],
  fastify: ["Fastify", logos.siNodedotjs],
  nestjs: ["NestJS", logos.siNodedotjs],
  php: ["PHP"],
  kotlin: ["Kotlin", logos.siKotlin],
  sql: ["SQL"],
  sqlserver: ["SQL Server"],
  dynamodb: ["DynamoDB"],
  mqtt: ["MQTT"],
  clickhouse: ["ClickHouse"],
  influxdb: ["InfluxDB"],
  couchdb: ["CouchDB"],
  arangodb: ["ArangoDB"],
  surrealdb: ["SurrealDB"],
  meilisearch: ["Meilisearch"],
  typesense: ["Typesense"],
  qdrant: ["Qdrant"],
  spring: ["Spring", logos.siSpring],
  grpc: ["gRPC"],
};

function lookUp(word: string | undefined) {
  const key =
    word
      ?.toLowerCase()
      .replace("#", "sharp")
      .replace(/[^a-z]/g, "") ?? "";
  return Object.hasOwn(KNOWN, key) ? KNOWN[key] : undefined;
}

const capitalised = (word: string | undefined) => word?.replace(/^[a-z](?=[a-z]+$)/, (first) => first.toUpperCase());

export function technologyOf({ details, kind, name }: Box): { name: string; logo: string | undefined } {
  const technology = lookUp(details.technology);
  const language = lookUp(details.language);
  const isNamedForIt = details.technology?.replace(/\W/g, "").includes(name.replace(/\W/g, ""));
  return {
    name:
      details.category ??
      technology?.[0] ??
      capitalised(isNamedForIt ? undefined : details.technology) ??
      language?.[0] ??
      capitalised(details.language) ??
      kind,
    logo: (technology?.[1] ?? language?.[1])?.path,
  };
}
