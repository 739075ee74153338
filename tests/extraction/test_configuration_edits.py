"""An edit to a manifest or a tsconfig relinks only the files whose imports it could affect."""

import json

import pytest

from tests.support.linking import Mapped

PACKAGE = {"name": "web", "version": "1.0.0", "scripts": {"dev": "next dev"}, "dependencies": {"next": "15"}}
POM = "<project><groupId>com.shop</groupId><artifactId>{}</artifactId><dependencies>{}</dependencies></project>"
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId></dependency>"
CSPROJ = '<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="Dapper"/>{}</ItemGroup></Project>'
CARGO = '[package]\nname = "app"\nversion = "{}"\n[dependencies]\nserde = "1"\n{}'


def package(**changes):
    return json.dumps(PACKAGE | changes, indent=2, sort_keys=True)


def tsconfig(**paths):
    return json.dumps({"compilerOptions": {"paths": {"@/*": ["./src/*"], **paths}}})


FILES = {
    "web/package.json": package(),
    "web/tsconfig.json": tsconfig(),
    "web/src/db.ts": "import { z } from 'zod';\nexport const db = z.object({});\n",
    "web/src/pages/api/users.ts": "import { db } from '@/db';\nexport default function handler() { db.parse(1); }\n",
    "web/src/waiting.ts": "import { db } from '@/new/db';\nimport { ui } from 'ui';\nui();\n",
    "ui/package.json": '{"name": "ui"}',
    "ui/index.ts": "export function ui() {}\n",
    "job/tsconfig.json": "{}",
    "job/main.ts": "import { run } from 'runner';\nrun();\n",
    "py/pyproject.toml": '[project]\nname = "py"\n',
    "py/requirements.txt": "flask\n",
    "py/app.py": "import flask\nimport helper\n",
    "py/helper.py": "",
    "go/go.mod": "module shop.io/app\nrequire github.com/a/b v1.0.0\n",
    "go/main.go": 'package main\nimport "github.com/a/b"\nfunc main() { b.Run() }\n',
    "go/waiting.go": 'package main\nimport "corp.io/x/y/z"\nfunc wait() { z.Run() }\n',
    "rs/Cargo.toml": CARGO.format(1, ""),
    "rs/src/main.rs": "use std::fs;\nuse serde::Serialize;\nmod waiting;\nfn main() {}\n",
    "rs/src/waiting.rs": "use md5::Md5;\n",
    "api/pom.xml": POM.format("api", ""),
    "api/src/Api.java": "package api;\nimport core.Core;\nclass Api { void run() { new Core(); } }\n",
    "core/pom.xml": POM.format("core", ""),
    "core/src/Core.java": "package core;\npublic class Core {}\n",
    "tool/build.gradle": "dependencies {}\n",
    "tool/src/Tool.java": "package tool;\nimport core.Core;\nclass Tool { void run() { new Core(); } }\n",
    "cs/App.csproj": CSPROJ.format(""),
    "cs/Store.cs": "using System;\nusing Dapper;\nclass Store {}\n",
    "cs/Waiting.cs": "using Serilog.Sinks.File;\nclass Waiting {}\n",
}
HARMLESS = [
    ("web/package.json", package(devDependencies={"left-pad": "1", "zod": "3"})),
    ("web/package.json", package(dependencies={"axios": "1", "next": "16"})),
    ("web/package.json", package(version="2.0.0", author="", scripts={"dev": "next", "start": "next start"})),
    ("web/tsconfig.json", tsconfig(**{"@unused/*": ["./unused/*"], "@/unused/*": ["./unused/*"], "unused": ["./a"]})),
    ("job/tsconfig.json", '{"compilerOptions": {"strict": true, "paths": {"~/*": ["./*"]}}}'),
    ("py/pyproject.toml", '[project]\nname = "renamed"\ndependencies = ["httpx"]\n'),
    ("py/requirements.txt", "flask\nhttpx\n"),
    ("go/go.mod", FILES["go/go.mod"] + "require github.com/c/d v1.0.0\nreplace github.com/c/d => ../d\n"),
    ("rs/Cargo.toml", CARGO.format(2, 'rand = "0.8"\n')),
    ("api/pom.xml", POM.format("api", DEPENDENCY.format("org.slf4j", "slf4j-api"))),
    ("tool/build.gradle", "dependencies { implementation 'org.slf4j:slf4j-api:2' }\n"),
    ("cs/App.csproj", CSPROJ.format('<PackageReference Include="Polly"/>')),
]
TELLING = [
    ("web/package.json", package(devDependencies={"ui": "file:../ui"}), "web/src/waiting.ts"),
    ("web/package.json", package(dependencies={}), "web/src/pages/api/users.ts"),
    ("web/tsconfig.json", tsconfig(**{"@/new/*": ["./src/*"]}), "web/src/waiting.ts"),
    ("go/go.mod", FILES["go/go.mod"] + "require corp.io/x/y v1.0.0\n", "go/waiting.go"),
    ("rs/Cargo.toml", CARGO.format(1, 'md-5 = "0.10"\n'), "rs/src/waiting.rs"),
    ("api/pom.xml", POM.format("api", DEPENDENCY.format("com.shop", "core")), "api/src/Api.java"),
    ("cs/App.csproj", CSPROJ.format('<PackageReference Include="Serilog.Sinks.File"/>'), "cs/Waiting.cs"),
]


@pytest.mark.parametrize(("path", "text"), HARMLESS, ids=[path for path, _ in HARMLESS])
def test_an_edit_that_no_import_depends_on_relinks_no_code(path, text):
    mapped = Mapped(FILES)
    assert mapped.edit({path: text}) == {path}
    assert mapped.content == Mapped(FILES | {path: text}).content


@pytest.mark.parametrize(("path", "text", "affected"), TELLING, ids=[path for path, *_ in TELLING])
def test_an_edit_that_changes_what_one_file_means_relinks_that_file_alone(path, text, affected):
    mapped = Mapped(FILES)
    edges = mapped.content[1]
    assert mapped.edit({path: text}) == {path, affected}
    assert mapped.content == Mapped(FILES | {path: text}).content
    assert {edge.id for edge in mapped.content[1]} != {edge.id for edge in edges}
