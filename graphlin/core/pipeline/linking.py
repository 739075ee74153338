"""Resolves one file's imports and calls into edges, then looks in it for routes, queries, requests and the like."""

from collections.abc import Iterable, Mapping
from functools import partial
from hashlib import blake2b

from attrs import evolve
from msgspec import Struct, msgpack
from msgspec.structs import replace

from graphlin.core.facts.file import LIKELY_KINDS, TEST_KINDS, FileFacts, FileKind
from graphlin.core.graph.claim_index import NO_CLAIMS, PackedClaims, pack_claims
from graphlin.core.languages import RESOLVERS
from graphlin.core.limits import noting_limits, with_noted
from graphlin.core.link.dependents import PackedReads
from graphlin.core.link.edges import link_file
from graphlin.core.link.evaluator import Evaluator
from graphlin.core.link.file_links import FileLinks, FileUses
from graphlin.core.link.nodes import definition_nodes, is_module
from graphlin.core.link.project import ProjectFacts, ProjectView
from graphlin.core.link.reach import own_calls
from graphlin.core.link.reads import Presence
from graphlin.core.link.values import Values
from graphlin.core.pipeline.stored_findings import encode_findings
from graphlin.core.system.assembly import Findings, find, mounted
from graphlin.core.system.data.rules import MapperNames
from graphlin.core.system.file_context import FileContext
from graphlin.core.system.loaded_files import is_loaded, listed_modules
from graphlin.core.system.loaders import find_loads
from graphlin.core.system.packs.known_classes import KnownClasses
from graphlin.core.system.packs.rules import OwnLibrary, RuleSet, library_of
from graphlin.core.system.testing.finding import find_in_tests
from graphlin.core.system.texts import settings_modules
from graphlin.core.system.value_rules import ValueRule
from graphlin.model.coverage import FileGaps
from graphlin.model.graph import Claims
from graphlin.model.ids import NodeId


class LinkedFile(Struct, array_like=True, frozen=True, gc=False):
    """The result of linking one version of a file, as it is cached. It holds none of the file's literals."""

    path: str
    file_key: bytes
    task: bytes
    """Identifies the file's version and the rules that it was linked with."""
    gaps: FileGaps
    kind: FileKind
    """What it is for, as far as can be told without knowing which files use it."""
    is_used: bool
    """Whether it was linked as the product's, which uses it despite its name."""
    claims: PackedClaims = NO_CLAIMS
    """Its definitions and its edges."""
    packages: dict[NodeId, bytes] = {}
    """The encoded node of each package that it imports."""
    uses: FileUses | None = None
    mounts: tuple[str, ...] = ()
    """The ids of the modules whose routes it mounts or that it has a framework load, which it need not import."""
    findings: bytes = b""
    reads: tuple[PackedReads, ...] = ()
    inputs: bytes = b""
    """A hash of the state of all that it read of other files."""
    in_tests: bytes = b""
    """The encoded findings of what its tests send and run."""

    @property
    def final_kind(self) -> FileKind:
        return FileKind.PRODUCT if self.is_used else self.kind

    def loads(self) -> tuple[str, ...]:
        return self.uses.imports + self.mounts if self.uses else ()


def task_of(files: ProjectFacts, rules: RuleSet, path: str) -> bytes:
    version = rules.for_language(files.headings[path].language).version
    return blake2b(files.parsed[path].key + version + bytes([path in files.used]), digest_size=16).digest()


def inputs_of(files: ProjectFacts, reads: Iterable[PackedReads]) -> bytes:
    """Hash the present state of what these reads looked at. Linking again with the same hash gives the same result."""
    for packed in reads:
        if packed not in files.shared:
            states = [(subject, files.state_of(subject)) for subject in packed.subjects()]
            files.shared[packed] = blake2b(msgpack.encode(states), digest_size=16).digest()
    return blake2b(b"".join(sorted(files.shared[packed] for packed in reads)), digest_size=16).digest()


def make_evaluator(project: ProjectView, rules: RuleSet, libraries: Mapping[str, str] | None = None) -> Evaluator:
    """Make an evaluator for one file, which knows what the rules for that file's language say of libraries."""
    knowledge, formulas = rules.derived(KnownClasses).knowledge, rules.table(ValueRule).match
    return Evaluator(project, RESOLVERS, libraries, knowledge, formulas, rules.joined(MapperNames))


def link(files: ProjectFacts, rules: RuleSet, path: str) -> LinkedFile:
    """Resolve one file's imports and calls, and run the recognisers on it."""
    with noting_limits() as notes:
        result = _link(files, rules, path)
    limits = with_noted(files.headings[path].limits, notes)
    return replace(result, gaps=evolve(result.gaps, limits=limits)) if limits else result


def _link(files: ProjectFacts, rules: RuleSet, path: str) -> LinkedFile:
    file, key, task = files.headings[path], files.parsed[path].key, task_of(files, rules, path)
    kind, is_used = file.kind, path in files.used
    if not is_module(file) or file.language not in RESOLVERS or not file.line_count:
        return LinkedFile(path, key, task, FileGaps(file.skipped, file.unparsed, file.damaged_lines), kind, is_used)
    file, project = files[path], ProjectView(files, path)
    evaluator = make_evaluator(project, rules.for_language(file.language))
    links, findings, uses, mounts = FileLinks(), b"", None, list[str]()
    in_tests = b""
    try:
        kind = _kind_of(evaluator, file, rules)
        callees = own_calls(evaluator, file)
        settings = partial(settings_modules, project, rules.for_language(file.language))
        loads = find_loads(evaluator, rules.for_language(file.language), file, callees)
        links = link_file(evaluator, file, callees, settings, loads, is_product=kind is FileKind.PRODUCT or is_used)
        gaps, uses = links.gaps, FileUses.of(links)
        if kind is FileKind.PRODUCT or is_used:
            found = _recognise(evaluator, file, callees, links, rules)
            findings = _encoded(found, files, project, path)
            homes = (key.rpartition("@")[0] or key for key in mounted(found))
            listed = listed_modules(evaluator, rules.for_language(file.language), file)
            mounts = sorted({f"module:{each}" for each in (*homes, *listed) if each in files and each != path})
        if (is_test_file := kind in TEST_KINDS and not is_used) or links.tests:
            sent = find_in_tests(FileContext(evaluator, file, callees, frozenset(), rules), is_test_file)
            in_tests = _encoded((sent,) if sent else (), files, project, path)
    except Exception as error:
        # One odd file must not cost the whole map. Coverage shows it.
        reason = "nested too deeply to link" if isinstance(error, RecursionError) else failure(error)
        gaps = evolve(links.gaps, unparsed=reason)
    finally:
        evaluator.release()
    claims = pack_claims(Claims(tuple(definition_nodes(file, links.aliases)), links.edges))
    packages = {package.id: msgpack.encode(package) for package in links.packages}
    reads = (PackedReads.of(project.reads, but=path), *(group.packed for group in project.groups))
    inputs = inputs_of(files, reads)
    return LinkedFile(
        path, key, task, gaps, kind, is_used, claims, packages, uses, tuple(mounts), findings, reads, inputs, in_tests
    )


def _kind_of(evaluator: Evaluator, file: FileFacts, rules: RuleSet) -> FileKind:
    if file.is_declared:
        return file.kind
    kind = evaluator.resolver(file.language).kind_of(file)
    is_served = kind in LIKELY_KINDS and is_loaded(evaluator.project, rules.for_language(file.language), file.path)
    return FileKind.PRODUCT if is_served else kind


def _recognise(
    evaluator: Evaluator, file: FileFacts, callees: Mapping[int, Values], links: FileLinks, rules: RuleSet
) -> Findings:
    packages = frozenset(package.name for package in links.packages)
    own_rules = rules.for_language(file.language)
    used = evaluator.project.subjects() if own_rules.all(OwnLibrary) else set()
    home = library_of(own_rules, file.path)
    libraries = {path: name for path in used if (name := library_of(own_rules, path)) and name != home}
    if not libraries:
        return find(FileContext(evaluator, file, callees, packages, rules))
    # The code graph follows calls into the project's own library, but rules have to see them as a third party's.
    outside = make_evaluator(evaluator.project, own_rules, libraries)
    try:
        return find(FileContext(outside, file, own_calls(outside, file), packages.union(libraries.values()), rules))
    finally:
        outside.release()


def _encoded(findings: Findings, files: ProjectFacts, project: ProjectView, path: str) -> bytes:
    """Encode findings, and note that they depend on every line of each file whose literals they quote."""
    if not findings:
        return b""
    looked_into = {subject for subject, read in project.reads if type(read) is not Presence and subject in files}
    looked_into.update(files.providers(subject for subject, _ in project.reads))
    encoded, quoted = encode_findings(findings, files, path, sorted(looked_into - {path}))
    for each in quoted:
        project.whole(files.headings[each])
    return encoded


def failure(error: Exception) -> str:
    return f"the linker failed ({type(error).__name__})"
