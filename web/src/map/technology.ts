// What a part is built with: a name to print, and a logo where one is free to use.

import * as logos from "simple-icons";
import type { Box } from "../api/types";

const KNOWN: Record<string, [name: string, logo?: logos.SimpleIcon]> = {
  python: ["Python", logos.siPython],
  go: ["Go", logos.siGo],
  javascript: ["JavaScript", logos.siJavascript],
  typescript: ["TypeScript", logos.siTypescript],
  java: ["Java", logos.siOpenjdk],
  csharp: ["C#", logos.siDotnet],
  rust: ["Rust"],
  postgres: ["PostgreSQL", logos.siPostgresql],
  postgresql: ["PostgreSQL", logos.siPostgresql],
  mysql: ["MySQL", logos.siMysql],
  mariadb: ["MariaDB", logos.siMariadb],
  sqlite: ["SQLite", logos.siSqlite],
  redis: ["Redis", logos.siRedis],
  mongo: ["MongoDB", logos.siMongodb],
  mongodb: ["MongoDB", logos.siMongodb],
  elasticsearch: ["Elasticsearch", logos.siElasticsearch],
  kafka: ["Kafka", logos.siApachekafka],
  rabbitmq: ["RabbitMQ", logos.siRabbitmq],
  nats: ["NATS", logos.siNatsdotio],
  sqs: ["SQS"],
  nginx: ["nginx", logos.siNginx],
  traefik: ["Traefik", logos.siTraefikproxy],
  react: ["React", logos.siReact],
  nextjs: ["Next.js", logos.siNextdotjs],
  django: ["Django", logos.siDjango],
  flask: ["Flask"],
  fastapi: ["FastAPI", logos.siFastapi],
  express: ["Express"],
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

export function technologyOf({ details, kind }: Box): { name: string; logo: string | undefined } {
  const [technology, language] = [lookUp(details.technology), lookUp(details.language)];
  return {
    name: technology?.[0] ?? details.technology ?? language?.[0] ?? details.language ?? kind,
    logo: (technology?.[1] ?? language?.[1])?.path,
  };
}
