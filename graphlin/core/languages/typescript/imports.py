"""Finds the file or the package that an import names."""

import re
from collections.abc import Iterable, Iterator
from posixpath import dirname, join

from graphlin.core.facts.file import TEST_KINDS, FileFacts
from graphlin.core.facts.origin import kind_by_name
from graphlin.core.facts.readers import with_small_suffix, within
from graphlin.core.languages.typescript.configuration import Configuration, split_package, substitute
from graphlin.core.languages.typescript.manifests import rooted
from graphlin.core.link.paths import ROOT, from_root
from graphlin.core.link.project import ProjectView, shared
from graphlin.core.link.resolver import Package, Unresolved
from graphlin.core.link.values import Module

_SCRIPT = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_TYPESCRIPT_FIRST = (".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".cts", ".mjs", ".cjs", ".d.mts", ".d.cts")
_JAVASCRIPT_FIRST = (".js", ".jsx", *_TYPESCRIPT_FIRST)
_SOURCES_OF = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".ts", ".jsx", ".js", ".d.ts"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_ASSET = re.compile(
    r"\.(json[5c]?|s?css|sass|less|styl|pcss|svg|png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot|mp[34]|webm|wav|ogg"
    r"|wasm|node|html?|mdx?|txt|ya?ml|toml|xml|csv|graphql|gql|sql|glsl|wgsl|pdf|hbs|ejs|pug|po|astro)$",
    re.IGNORECASE,
)
_BUILD_FOLDERS = re.compile(r"((_?dist[\w-]*|build|lib|out|es|esm\d*|cjs|mjs|umd|types|typings|commonjs)/)+")
_PACKAGE_NAME = re.compile(r"(@[\w.-]+/)?\w[\w.-]*")
_ALIAS_NAME = re.compile(r"[@~#$]{0,2}[a-zA-Z-]{0,20}")
_REGISTRY_PREFIX = re.compile(r"(?:npm|jsr):(@?[^@]+)(?:@[^/]*)?(.*)")
_PROVIDED_BY_TOOLS = re.compile(r"[a-z][\w-]*:|\$(app|env|service-worker)\b|~icons/")
NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
    string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)

Found = Module | Package | Unresolved | None
"""None for an asset, or for what the runtime supplies."""


def stem_of(path: str) -> tuple[tuple[str, str], ...]:
    """List a script under its path without the suffix, so that `import "./a"` finds `a.ts` or `a.js` in one look-up."""
    suffix = _SCRIPT.search(with_small_suffix(path))
    return ((f"js:{path[: suffix.start()]}", path[suffix.start() :]),) if suffix else ()


def canonical(specifier: str) -> str:
    """The plain name of an imported module: `fs` for `node:fs`, and `pg` for `npm:pg@8`."""
    pinned = _REGISTRY_PREFIX.fullmatch(specifier)
    return pinned[1] + pinned[2] if pinned else specifier.removeprefix("node:")


class ScriptLocator:
    """Resolves imports as TypeScript and bundlers do: by relative path, tsconfig alias or workspace package."""

    def __init__(self, project: ProjectView) -> None:
        self.project = project
        self._configuration = Configuration(project)

    @shared
    def locate(self, importer: str, written: str, is_required: bool) -> Found:
        """What an `import`, or else a `require`, in the file at this path names."""
        specifier = written.rpartition("!")[2].partition("?")[0]  # Without a bundler's loaders and query.
        is_typescript = not importer.endswith(("js", "jsx"))
        if specifier.startswith((".", "/")) and specifier.partition("/")[0] in ("", ".", ".."):
            found: FileFacts | Found = self._first(self._relative(importer, specifier), is_typescript)
            found = found or Unresolved(written)
        elif _PROVIDED_BY_TOOLS.match(specifier) and not _REGISTRY_PREFIX.match(specifier):
            found = self._first(self._aliased(importer, specifier)[1], is_typescript)
        else:
            found = self._bare(importer, canonical(specifier), is_typescript, is_required)
        if isinstance(found, FileFacts):
            return Module(found)
        return None if isinstance(found, Unresolved) and (_ASSET.search(specifier) or "?" in written) else found

    def _relative(self, importer: str, specifier: str) -> Iterator[str]:
        folder = dirname(importer)
        if specifier.startswith("/"):  # A development server's root is the package's folder.
            folder, specifier = self._configuration.package_around(folder) or "", f".{specifier}"
        location = within(folder, specifier)
        yield f"{location}/" if specifier.rpartition("/")[2] in ("", ".", "..") else location
        options = self._configuration.options_for(importer)
        roots = [options.located(each) for each in options.root_dirs or ()]
        for root in roots:
            if not root or location.startswith(f"{root}/"):
                yield from (within(other, f"./{location.removeprefix(root)}") for other in roots)
        home = self._configuration.package_around(dirname(location))
        if home is not None and not location.startswith(".."):
            yield from self._sources(home, f"./{location.removeprefix(home)}")

    def _aliased(self, importer: str, specifier: str) -> tuple[bool, list[str]]:
        """Apply tsconfig's `paths` to an import like `@/db`: whether it must be the project's, and where it may be."""
        options = self._configuration.options_for(importer)
        folder, patterns = self._configuration.aliases(options, specifier)
        matched = substitute(patterns, specifier, is_tsconfig=True)
        base = folder if options.base_url is None else options.located(options.base_url)
        locations = [options.located(rooted(base, target)) for target in matched[1]] if matched else []
        is_claimed = matched is not None and matched[0] != "*" and not any("node_modules" in each for each in locations)
        if options.base_url is not None:
            locations.append(within(base, specifier))
        return is_claimed, locations

    def _bare(self, importer: str, specifier: str, is_typescript: bool, is_required: bool) -> FileFacts | Found:
        configuration, folder = self._configuration, dirname(importer)
        name, inner = split_package(specifier)
        is_claimed, locations = self._aliased(importer, specifier)
        found = self._first(locations, is_typescript)
        if found is not None and found.path != importer:
            return found
        if name in NODE_MODULES:
            return self._by_tools(importer, specifier) if inner else None
        if specifier.startswith("#") or name == "$lib":
            own = self._private(folder, specifier, is_required)
            return own or self._by_tools(importer, specifier) or Unresolved(specifier)
        home = configuration.package_named(name, folder)
        if home is not None:
            found = None if isinstance(home, Unresolved) else self._within_package(home, inner, is_required)
            return (
                found
                or self._by_tools(importer, specifier)
                or (home if isinstance(home, Unresolved) else Unresolved(specifier))
            )
        found, around = self._by_tools(importer, specifier), configuration.package_around(folder)
        # An alias that could not be read may lead to the package's own file of that name.
        alike = around is not None and self._first([within(around, f"src/{specifier.lstrip('@')}")], is_typescript)
        may_be_own = bool(alike and alike.path != importer)
        if (found or is_claimed or may_be_own) and configuration.depends_on(name, folder):
            return Package("npm", name)  # An alias for a dependency is mostly a stand-in for one build.
        is_package = _PACKAGE_NAME.fullmatch(name) and not is_claimed
        return found or (Package("npm", name, may_be_own) if is_package else Unresolved(specifier))

    def _by_tools(self, importer: str, specifier: str) -> FileFacts | None:
        """Resolve an import by the aliases of a bundler or test runner. One that leads to a mock is for tests alone."""
        for place in self._configuration.tool_aliases(dirname(importer), specifier):
            found = self._first([place], not importer.endswith(("js", "jsx")))
            is_mock = found and found.kind in TEST_KINDS and kind_by_name(importer) not in TEST_KINDS
            if found and found.path != importer and not is_mock:
                return found
        return None

    def locations(self, importer: str, written: str) -> list[str]:
        """Where a name or pattern that is loaded at run time may lie, from the project's root. Packages give none."""
        folder = dirname(importer)
        if written.startswith(ROOT):
            return [] if (inner := from_root(written)) is None else [inner]
        if written.startswith(("./", "../", "/")):
            home = self._configuration.package_around(folder) or ""
            return [within(home, f".{written}") if written[0] == "/" else within(folder, written)]
        # Look-ups are stored, and strings are not, so only an alias's own name goes into them.
        first, slash, rest = written.partition("/")
        if not slash or not _ALIAS_NAME.fullmatch(first):
            return []
        pattern = f"{first}/*"
        places = [*self._aliased(importer, pattern)[1], *self._configuration.tool_aliases(folder, pattern)]
        places += [within(self._configuration.package_around(folder) or "", "src/lib/*")] * (first == "$lib")
        return [each.replace("*", rest) for each in places]

    def _private(self, folder: str, specifier: str, is_required: bool) -> FileFacts | Found:
        """Resolve a name that only the importer's own package knows: one of its `imports`, or SvelteKit's `$lib`."""
        home = self._configuration.package_around(folder)
        if home is None:
            return None
        patterns = {"$lib": ["./src/lib"], "$lib/*": ["./src/lib/*"]}
        matched = substitute(patterns | self._patterns(home, is_required), specifier)
        for target in matched[1] if matched else ():
            if target.startswith("."):
                found: FileFacts | Found = self._first(self._sources(home, target), True)
            else:
                leads_back = canonical(target.rpartition("!")[2]).startswith(("#", "$"))
                found = None if leads_back else self.locate(join(home, "package.json"), target, is_required)
            if found is not None:
                return found
        return None

    @shared
    def _within_package(self, home: str, inner: str, is_required: bool) -> FileFacts | None:
        return self._first(self._entries(home, inner, is_required), True)

    def _patterns(self, home: str, is_required: bool) -> dict[str, list[str]]:
        package = self._configuration.package(home)
        return package.required if is_required else package.imported

    def _entries(self, home: str, inner: str, is_required: bool) -> Iterator[str]:
        """The locations that an import of one of the project's own packages, or of a path inside it, may lead to."""
        package = self._configuration.package(home)
        exported = substitute(self._patterns(home, is_required), f"./{inner}".rstrip("/"))
        if exported and not exported[1]:  # A pattern that leads to `null` hides its files.
            return
        targets = exported[1] if exported else [inner] if inner else package.entries
        for target in sorted(targets, key=lambda each: ".d." in each):
            yield from self._sources(home, target)
        yield within(home, f"src/{inner}")
        if not inner:
            yield within(home, "index")

    def _sources(self, home: str, target: str) -> Iterator[str]:
        """The locations of the source from which a package's file may be built, followed by the file itself."""
        location = within(home, target)
        stem = _SCRIPT.sub("", location)
        for name in ("tsconfig.build.json", "tsconfig.json"):
            options = self._configuration.options(join(home, name))
            if options.out_dir is not None and stem.startswith(out := f"{options.located(options.out_dir)}/"):
                given = [] if options.root_dir is None else [options.located(options.root_dir)]
                yield from (within(root, stem.removeprefix(out)) for root in (*given, join(home, "src"), home))
        inner = stem.removeprefix(f"{home}/") if home else stem
        if built := _BUILD_FOLDERS.match(f"{inner}/"):
            yield within(home, f"src/{inner.partition('/')[2]}")
            yield within(home, f"src/{inner[built.end() :]}")
        yield location
        if built and not inner.startswith("lib"):
            yield from (within(home, join(root, inner[built.end() :])) for root in ("source", "lib", "."))

    def _first(self, locations: Iterable[str], is_typescript: bool) -> FileFacts | None:
        for location in locations:
            found = None if location.endswith("/") else self._file_at(location, is_typescript)
            found = found or self._folder_at(location.rstrip("/"), is_typescript)
            if found is not None:
                return found
        return None

    def _file_at(self, location: str, is_typescript: bool) -> FileFacts | None:
        order = _TYPESCRIPT_FIRST if is_typescript else _JAVASCRIPT_FIRST
        written = _SCRIPT.search(location)
        if written is None:
            found = self._with_suffix(location, order) or self.project.file(location)
            return found or self.project.file(f"{location}.json") or self.project.file(f"{location}.vue")
        sources = _SOURCES_OF.get(written[0], ())
        suffixes = (*sources, written[0]) if is_typescript else (written[0], *sources)
        return self._with_suffix(location[: written.start()], suffixes) or self._with_suffix(location, order)

    def _folder_at(self, folder: str, is_typescript: bool) -> FileFacts | None:
        for entry in self._configuration.package(folder).entries:
            for location in self._sources(folder, entry):
                if found := self._file_at(location, is_typescript) or self._file_at(
                    join(location, "index"), is_typescript
                ):
                    return found
        return self._file_at(join(folder, "index"), is_typescript)

    def _with_suffix(self, stem: str, suffixes: tuple[str, ...]) -> FileFacts | None:
        present = {each.lower(): each for each in sorted(self.project.lookup(f"js:{stem}"))}
        return next((self.project.file(stem + present[suffix]) for suffix in suffixes if suffix in present), None)
