"""Reads Maven's and Gradle's build files, to learn where a project ends and which others it uses."""

import re
from posixpath import basename, dirname
from xml.etree.ElementTree import Element

from graphlin.core.facts.formats import parse_xml
from graphlin.core.facts.manifests import Manifest, manifest_reader
from graphlin.core.facts.readers import Reader, ReaderResult
from graphlin.core.languages.nominal.builds import Build, indexed_build

_GENERATOR = re.compile(
    r"protobuf|openapi-?generator|swagger-codegen|jooq|querydsl|antlr|avro|jaxb|jpamodelgen|immutables"
)
_GRADLE_PROJECT = re.compile(r"""\bproject\(\s*(?:path\s*[:=]\s*)?["'][\w:.-]*?([\w.-]+)["']""")
_GRADLE_BUILT_IN = re.compile(rf"\b(?:implementation|api|runtimeOnly|compile)\W+{_GRADLE_PROJECT.pattern}")
_GRADLE_MARKER = re.compile(r"""\b(?:id|plugin:)\W+([\w.-]+)["']\)?(?!.*apply false)|\b(mainClass|Main-Class)""")
_GRADLE_NAME = re.compile(r"""rootProject\.name\s*=\s*["']([\w.-]+)""")
_GRADLE_GROUP = re.compile(r"""["']([\w.-]+):[\w.-]+[:"']|\bgroup\s*:\s*["']([\w.-]+)""")


def _read(path: str, text: str) -> ReaderResult[Build]:
    generates = _GENERATOR.search(text) is not None
    if not path.endswith(".xml"):
        # A Gradle script is a program, so what it does not name may still be on its class path.
        build = Build(is_open=True, generates=generates)
        projects, groups = _GRADLE_PROJECT.findall(text), sorted({*map("".join, _GRADLE_GROUP.findall(text))})
        return indexed_build("java", path, basename(dirname(path)), build, {"": projects}, packages=groups)
    root = parse_xml(text)
    lists = [*root.findall("dependencies"), *root.findall("profiles/profile/dependencies")]
    references: dict[str, list[str]] = {}
    for each in (each for listed in lists for each in listed):
        references.setdefault(_group(each), []).append(each.findtext("artifactId", "").strip())
    has_other_sources = any(root.find(f".//{tag}") is not None for tag in ("sourceDirectory", "sources"))
    is_open = has_other_sources or any("${" in name for names in references.values() for name in names)
    name = root.findtext("artifactId", "").strip()
    return indexed_build(
        "java",
        path,
        name,
        Build(is_open=is_open, generates=generates),
        references,
        group=_group(root),
        packages=[*filter(None, references)],
    )


def _group(element: Element) -> str:
    """The Maven group of a project or a dependency, or the empty string if only running the build would tell."""
    group = (element.findtext("groupId") or element.findtext("parent/groupId", "")).strip()
    return "" if "${" in group else group


def _describe(path: str, text: str) -> Manifest:
    if basename(path).startswith("settings."):
        return Manifest("".join(_GRADLE_NAME.findall(text)[:1]))
    if not path.endswith(".xml"):
        markers = ["".join(each) for each in _GRADLE_MARKER.findall(text)]
        return Manifest(built_in=tuple(_GRADLE_BUILT_IN.findall(text)), build_markers=tuple(markers))
    root = parse_xml(text)
    used = (each for each in root.iterfind("dependencies/dependency") if each.findtext("scope") != "test")
    markers = [each.text or "" for each in root.iterfind("build/plugins/plugin/artifactId")]
    markers += [f"packaging={root.findtext('packaging')}", *(each.tag for each in root.iterfind("build//mainClass"))]
    return Manifest(
        root.findtext("artifactId", "").strip(),
        built_in=tuple(each.findtext("artifactId", "").strip() for each in used),
        build_markers=tuple(markers),
    )


BUILD = Reader("java", re.compile(r"(^|/)(pom\.xml|build\.gradle(\.kts)?)$"), _read, shape=Build)
READERS = (BUILD, manifest_reader(r"pom\.xml|(build|settings)\.gradle(\.kts)?", _describe))
