"""Lists the parsers of files that belong to no language, such as compose files, Dockerfiles and SQL scripts."""

from typing import Any

from graphlin.core.facts.readers import Reader
from graphlin.core.system.data.liquibase import LIQUIBASE
from graphlin.core.system.data.orm_files import PERSISTENCE, SEQUELIZE
from graphlin.core.system.data.queries import MYBATIS, NAMED_QUERIES
from graphlin.core.system.data.schemas import ALEMBIC, PRISMA, SQL_SCRIPT
from graphlin.core.system.deployment.compose import COMPOSE
from graphlin.core.system.deployment.dockerfiles import DOCKERFILE
from graphlin.core.system.deployment.kubernetes import KUBERNETES
from graphlin.core.system.deployment.launchers import PROCESS_MANAGER, START_SCRIPT
from graphlin.core.system.deployment.manifests import BUILD_MARKER, COMPOSER, EXTENSION, MANIFEST
from graphlin.core.system.deployment.proxies import PROXY
from graphlin.core.system.deployment.pushed_images import PUSHED_IMAGES
from graphlin.core.system.deployment.settings import SETTINGS
from graphlin.core.system.grpc.protos import PROTO
from graphlin.core.system.jobs.crontabs import CRONTAB
from graphlin.core.system.jobs.platforms import PLATFORM_SCHEDULES
from graphlin.core.system.requests.generated import GENERATED_CLIENT
from graphlin.core.system.routes.openapi import OPENAPI
from graphlin.core.system.rpc.documents import DOCUMENT

DEPLOYMENT_READERS: tuple[Reader[Any], ...] = (
    COMPOSE,
    KUBERNETES,
    DOCKERFILE,
    PROCESS_MANAGER,
    START_SCRIPT,
    MANIFEST,
    COMPOSER,
    BUILD_MARKER,
    PUSHED_IMAGES,
    EXTENSION,
    SETTINGS,
    PROXY,
)
SYSTEM_READERS: tuple[Reader[Any], ...] = (
    *DEPLOYMENT_READERS,
    PROTO,
    DOCUMENT,
    SQL_SCRIPT,
    LIQUIBASE,
    ALEMBIC,
    PRISMA,
    SEQUELIZE,
    PERSISTENCE,
    NAMED_QUERIES,
    MYBATIS,
    GENERATED_CLIENT,
    OPENAPI,
    PLATFORM_SCHEDULES,
    CRONTAB,
)
