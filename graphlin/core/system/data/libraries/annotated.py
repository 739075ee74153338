"""The relations and join tables that TypeORM and JPA declare by annotating a field."""

from collections.abc import Iterator

from graphlin.core.link.values import Site
from graphlin.core.system.data.findings import Association
from graphlin.core.system.data.naming import snake
from graphlin.core.system.data.subjects import Subjects
from graphlin.core.system.rules import Argument

_RELATIONS = frozenset({"OneToOne", "OneToMany", "ManyToOne", "ManyToMany", "ElementCollection"})


def _has_join_table(kind: str, marks: dict[str, Site]) -> bool:
    """JPA keeps a collection in a table of its own, unless the other side declares it."""
    return kind in ("ManyToMany", "ElementCollection") and "mappedBy" not in (marks[kind].call.keywords or ())


def annotated_relations(subjects: Subjects) -> Iterator[Association]:
    file, evaluator = subjects.context.file, subjects.context.evaluator
    for cls in subjects.own_classes():
        for field, indices in (
            subjects.context.evaluator.project.members(cls.file, cls.definition).items()
            if cls.definition.decorators
            else ()
        ):
            binding = file.bindings[indices[0]]
            marks = {file.calls[index].name: Site(file, file.calls[index]) for index in binding.decorators}
            for kind in sorted(marks.keys() & _RELATIONS) if field.isidentifier() else ():  # Not Lombok's accessors.
                targets = subjects.of(evaluator.instances(file, binding.declared)) or subjects.of_argument(
                    marks[kind], 0
                )
                table = marks.get("JoinTable") or marks.get("CollectionTable")
                join = subjects.text(table, Argument(None, "name")) if table else ""
                if file.language != "java":
                    join = join or (f"{{owner}}_{snake(field)}_{{target}}" if table else "")
                elif _has_join_table(kind, marks):
                    join = join or f"{{owner}}_{snake(field)}"
                yield Association(
                    subjects.origin(cls, binding), subjects.key(cls), field, targets[0].key if targets else "", join
                )
