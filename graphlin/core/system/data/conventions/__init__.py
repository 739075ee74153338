"""Holds the ORM behaviour that needs code, such as how Django names a table. A pack's rule switches each on."""

from collections.abc import Callable, Iterable

from graphlin.core.system.data.conventions import (
    diesel,
    django,
    entity_framework,
    gorm,
    jpa,
    named_queries,
    node,
    sqlalchemy,
    strategies,
)
from graphlin.core.system.data.rules import ConventionKeys
from graphlin.core.system.data.table_resolver import TableResolver

CONVENTIONS: dict[str, Callable[[TableResolver, ConventionKeys], Iterable[object]]] = {
    "sqlalchemy-models": sqlalchemy.declared_models,
    "sqlalchemy-imperative": sqlalchemy.imperative_models,
    "django-classes": django.classes,
    "django-databases": django.database_settings,
    "drizzle-exports": node.drizzle_exports,
    "sequelize-init": node.sequelize_classes,
    "sequelize-associations": node.sequelize_associations,
    "nestjs-mongoose": node.nestjs_features,
    "mongoose-methods": node.mongoose_methods,
    "mongoose-collections": node.mongoose_collections,
    "typeorm-relations": jpa.typeorm_relations,
    "gorm-models": gorm.models,
    "repository-methods": jpa.repository_methods,
    "jpa-entities": jpa.entity_names,
    "jpa-relations": jpa.jpa_relations,
    "saved-changes": entity_framework.saved_changes,
    "entity-sets": entity_framework.entity_sets,
    "entity-types": entity_framework.entity_types,
    "entity-tables": entity_framework.configured_tables,
    "entity-hierarchies": entity_framework.split_hierarchies,
    "diesel-schema": diesel.schema_queries,
    "entity-modules": diesel.entity_modules,
    "mybatis-mappers": named_queries.mapper_methods,
    "named-queries": named_queries.query_methods,
    "tagged-queries": named_queries.tagged_queries,
    "query-files": named_queries.query_files,
    "gorm-naming": strategies.gorm,
    "sequelize-naming": strategies.sequelize,
    "typeorm-naming": strategies.typeorm,
    "mongoose-naming": strategies.mongoose,
    "kysely-naming": strategies.kysely,
    "spring-naming": strategies.spring,
    "jpa-naming": strategies.plain_jpa,
    "entity-naming": strategies.entity_framework,
}


class DatabaseConvention(ConventionKeys):
    """A rule that switches on the code for one ORM's special behaviour, by its name in `CONVENTIONS`."""

    name: str

    def __attrs_post_init__(self) -> None:
        if self.name not in CONVENTIONS:
            raise ValueError(f"its `name` must be one of {', '.join(CONVENTIONS)}")
