"""Reads Maven's and Gradle's build files, to learn where a project ends and which others it uses."""

import re
from posixpath import basename, dirname

from graphlin.core.facts.formats import parse_xml
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.languages.nominal.builds import Build, indexed_build

_GENERATOR = re.compile(
    r"protobuf|openapi-?generator|swagger-codegen|jooq|querydsl|antlr|avro|jaxb|jpamodelgen|immutables"
)
_GRADLE_PROJECT = re.compile(r"""\bproject\(\s*(?:path\s*[:=]\s*)?["'][\w:.-]*?([\w.-]+)["']""")


def _read(path: str, text: str) -> ReaderResult[Build]:
    generates = _GENERATOR.search(text) is not None
    if not path.endswith(".xml"):
        # A Gradle script is a program, so what it does not name may still be on its class path.
        build = Build(_GRADLE_PROJECT.findall(text), is_open=True, generates=generates)
        return indexed_build("java", path, basename(dirname(path)), build)
    root = parse_xml(text)
    lists = [*root.findall("dependencies"), *root.findall("profiles/profile/dependencies")]
    references = [each.findtext("artifactId", "").strip() for listed in lists for each in listed]
    has_other_sources = any(root.find(f".//{tag}") is not None for tag in ("sourceDirectory", "sources"))
    is_open = has_other_sources or any("${" in name for name in references)
    name = root.findtext("artifactId", "").strip()
    return indexed_build("java", path, name, Build(references, is_open=is_open, generates=generates))


def _describe(path: str, text: str) -> Manifest:
    return Manifest(parse_xml(text).findtext("artifactId", "").strip())


BUILD = Reader("java", re.compile(r"(^|/)(pom\.xml|build\.gradle(\.kts)?)$"), _read, shape=Build)
READERS = (BUILD, manifest_reader(r"pom\.xml", _describe))
