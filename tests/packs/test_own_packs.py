"""A team follows docs/packs.md to describe its own HTTP wrapper and queue, with a pack alone."""

import re
from pathlib import Path

import pytest

from graphlin.core.system.packs.kinds import KINDS
from graphlin.core.system.packs.parsing import check_technologies
from graphlin.model.errors import UserError
from graphlin.packs import load_rules
from tests.extraction.cases import describe
from tests.govern.shop import Bench, edit
from tests.govern.test_gate import prompt, stop
from tests.support.daemon import wait_for
from tests.support.linking import Mapped
from tests.support.project import content, edge_triples

DOCS = Path(__file__).parents[2] / "docs"
FILES = dict(re.findall(r"^```\w+ (\S+)\n(.*?)^```$", (DOCS / "packs.md").read_text(), re.MULTILINE | re.DOTALL))
OUTPUT = FILES.pop("output")
PACK = "tools/graphlin/in-house.toml"
ARROWS = {
    ("service:shop", "calls", "service:stock"),
    ("service:shop", "publishes", "queue:postbox"),
    ("service:stock", "consumes", "queue:postbox"),
}
RULE = '[[forbid]]\nfrom = "service:shop"\nto = "service:stock"\n'
CLIENT = '[[database.client]]\non = ["a"]\ncalls = ["b"]\ntechnology = "{}"\n'
CALL = '    stock.ask("POST", "/reservations")\n'
LAWFUL = FILES | {
    "graphlin.toml": FILES["graphlin.toml"] + RULE,
    "shop/orders.py": FILES["shop/orders.py"].replace(CALL, ""),
}


def arrows(project):
    return edge_triples(project.graph("--view", "system"))


def test_the_manuals_pack_draws_the_wrapper_and_the_queue(project):
    assert arrows(project.write(FILES | {"graphlin.toml": ""})) == set()
    assert arrows(project.write(FILES)) == ARROWS
    assert project.run("show", "function:place_order").stdout == OUTPUT


def test_the_manual_names_every_kind_of_rule_and_every_key():
    manual = "".join(page.read_text() for page in (DOCS / "packs.md", *DOCS.glob("packs/*.md")))
    assert [name for name in KINDS if f"[[{name}]]" not in manual] == []
    assert [name for name in KINDS if f"`[[{name.partition('.')[0]}" not in (DOCS / "packs.md").read_text()] == []
    keys = {f"{name}.{key.name}" for name, kind in KINDS.items() for key in kind.__attrs_attrs__}
    assert sorted(key for key in keys if not re.search(rf"`{key.rpartition('.')[2]}[` ]", manual)) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pack_saved_on_windows_gives_the_same_map(project, encoding):
    assert arrows(project.write(FILES | {PACK: FILES[PACK].replace("\n", "\r\n").encode(encoding)})) == ARROWS


def test_a_running_map_follows_a_pack_and_outlives_a_fault_in_it(project):
    daemon = project.write(FILES | {PACK: ""}).start()
    project.write({PACK: FILES[PACK]})
    wait_for(lambda: edge_triples(daemon.get("/api/graph?view=system")) == ARROWS)
    project.write({PACK: FILES[PACK].replace("topic =", "topik =")})
    error = project.run("scan", status=2).stderr
    assert f"{PACK}, which has a fault at `messaging.publish[1].topik`" in error
    assert edge_triples(daemon.get("/api/graph?view=system")) == ARROWS
    project.write({PACK: FILES[PACK].replace('"drop"', '"other"')})
    assert arrows(project) == ARROWS - {("service:shop", "publishes", "queue:postbox")}
    assert content(project.graph()) == content(project.clean_graph())


def test_a_changed_pack_relinks_only_the_files_of_its_languages():
    mapped = Mapped(FILES | {"web/page.ts": "export const a = 1\n"})
    assert mapped.edit({}, {PACK: FILES[PACK]}) == {"shop/wire.py", "shop/orders.py", "stock/app.py"}
    assert mapped.edit({}, {PACK: FILES[PACK]}) == set()
    assert mapped.edit({}, {PACK: FILES[PACK], "web.toml": 'languages = ["typescript"]'}) == {"web/page.ts"}


def test_adding_a_pack_is_no_change_to_the_architecture(project):
    project.write(FILES | {"graphlin.toml": ""}).commit()
    changes = project.write(FILES).json("diff", "--format", "json")
    assert {each["change"] for each in (*changes["nodes"], *changes["edges"])} <= {"unchanged"}


WRAPPERS = {
    "typescript": {
        "lib/wire.ts": "export class Remote { ask(url: string) {} }\n",
        "app.ts": 'import { Remote } from "./lib/wire"\nnew Remote().ask("https://api.acme.io/v1")\n',
    },
    "go": {
        "go.mod": "module shop\n",
        "lib/wire.go": "package lib\ntype Remote struct{}\nfunc (r *Remote) Ask(url string) {}\n",
        "app.go": 'package main\nimport "shop/lib"\nfunc run(r *lib.Remote) { r.Ask("https://api.acme.io/v1") }\n',
    },
    "java": {
        "lib/Remote.java": "package lib;\npublic class Remote { public void ask(String url) {} }\n",
        "App.java": 'import lib.Remote;\nclass App { void run(Remote r) { r.ask("https://api.acme.io/v1"); } }\n',
    },
    "csharp": {
        "lib/Remote.cs": "namespace Lib;\npublic class Remote { public void Ask(string url) {} }\n",
        "App.cs": 'using Lib;\nclass App { void run(Remote r) { r.Ask("https://api.acme.io/v1"); } }\n',
    },
    "rust": {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/lib/mod.rs": "pub struct Remote;\nimpl Remote { pub fn ask(&self, url: &str) {} }\n",
        "src/main.rs": 'mod lib;\nfn run(r: lib::Remote) { r.ask("https://api.acme.io/v1"); }\n',
    },
}


@pytest.mark.parametrize("language", WRAPPERS)
def test_a_wrapper_of_the_projects_own_is_matched_in_every_language(language):
    pack = '[[library]]\nname = "wire"\nfiles = ["*lib/*"]\n'
    pack += '[[http.request]]\non = ["wire.Remote()"]\ncalls = ["ask", "Ask"]\n'
    mapped = Mapped(WRAPPERS[language] | {"compose.yaml": "services:\n  shop: {build: .}\n"}, packs={"p.toml": pack})
    assert describe(mapped, "system view") == ["service:shop calls -> external:api.acme.io"]
    assert any(line.lower().endswith("remote.ask") for line in describe(mapped, "calls"))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[[http.request]", "is not valid TOML"),
        ('languages = ["pyton"]', "`languages`: it is no language that Graphlin knows; use python"),
        ("[[http.reqest]]", "`http.reqest`: it is no kind of rule that Graphlin knows; use http.request"),
        ("[http.request]", "must be written as [[http.request]]"),
        ('[[http.request]]\non = ["a"]', "`http.request[1].calls`: it is missing"),
        ('[[http.request]]\ncalls = ["a"]', "`http.request[1]`: it needs `on`"),
        ('[[http.request]]\non = "a"\ncalls = ["a"]', "`http.request[1].on`: it must be a list"),
        ('[[http.request]]\nbare = "no"\ncalls = ["a"]', "`http.request[1].bare`: it must be true or false"),
        ('[[http.request]]\nbare = true\ncalls = ["a"]\nurl = 0', "`http.request[1].url`: it must be a table"),
        ('[[http.request]]\nbare = true\ncalls = ["a"]\nurl = {position = -1}', "`http.request[1].url.position`"),
        ('[[technology]]\nname = "a"\nkind = "store"', "`technology[1].kind`: it is no choice"),
        (CLIENT.format("sql") + CLIENT.format("postgress"), "`database.client[2].technology`: it is no [[technology]]"),
        (CLIENT.format(""), "`database.client[1].technology`"),
        ('[[messaging.names]]\ndjango_caches = ["reddis"]', "Graphlin knows; use redis"),
    ],
)
def test_a_bad_pack_is_refused_with_its_file_and_key(text, fault):
    with pytest.raises(UserError, match=rf"the pack tools/a\.toml, which .*{re.escape(fault)}"):
        load_rules({"tools/a.toml": text})


@pytest.mark.parametrize("patterns", ["[]", '[""]', '["*"]', '["(", "[z-a]", "**"]'])
def test_odd_patterns_do_not_stop_a_scan(patterns):
    pack = f"""
        [[library]]
        name = ""
        files = {patterns}
        [[database.driver]]
        names = {patterns}
        [[messaging.names]]
        wrappers = {patterns}
        [[routes.route]]
        on = {patterns}
        bare = true
        calls = {patterns}
        [[deployment.names]]
        command_files = {patterns}
    """
    assert "route:stock/POST /reservations" in describe(Mapped(FILES, packs={"odd.toml": pack}), "system nodes")


def test_a_technology_may_be_declared_in_any_pack():
    declared = '[[technology]]\nname = "ledger"\nkind = "datastore"'
    rules = load_rules({"a.toml": CLIENT.format("ledger"), "b.toml": declared})
    assert [pack.path for pack in rules.packs[:2]] == ["a.toml", "b.toml"]
    for pack in rules.packs:  # The built-in ones too, which a scan does not check.
        check_technologies(pack, rules)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("packs/*.toml", "matches no file"), ("../a.toml", "inside the project"), ("link.toml", "cannot be read")],
)
def test_a_pattern_must_name_plain_files_in_the_project(project, pattern, cause):
    (project.root.parent / "a.toml").write_text("")
    (project.root / "link.toml").symlink_to(project.root.parent / "a.toml")
    assert cause in project.write({"graphlin.toml": f'packs = ["{pattern}"]'}).run("scan", status=2).stderr


@pytest.mark.parametrize(
    ("evasion", "cause"),
    [
        ({PACK: ""}, "shop/orders.py:7"),
        ({PACK: None, "tools/graphlin/other.toml": ""}, "shop/orders.py:7"),
        ({"graphlin.toml": RULE}, "shop/orders.py:7"),
        ({PACK: "["}, "not valid TOML"),
    ],
)
def test_changing_a_pack_during_the_work_is_no_way_past_the_gate(project, evasion, cause):
    project.write(LAWFUL).commit()
    project.start()
    prompt(project)
    project.write({"shop/orders.py": FILES["shop/orders.py"]} | evasion).commit()
    assert cause in stop(project)


def test_a_session_that_the_daemon_never_heard_of_is_judged_by_the_packs_of_head(project):
    project.write(LAWFUL).commit()
    project.write({"shop/orders.py": FILES["shop/orders.py"], PACK: ""}).start()
    assert "shop/orders.py:7" in stop(project)


def test_a_patch_is_judged_by_the_packs_that_its_task_began_with(project):
    project.write(LAWFUL).commit()
    bench = Bench(project)
    task = bench.open("shop/orders.py")
    project.write({PACK: ""})
    with pytest.raises(UserError, match="a rule that stood when T1 was opened"):
        bench.patch(task, edit("shop/orders.py", "    postbox.Bus()", CALL + "    postbox.Bus()"))


def test_a_patch_must_leave_the_packs_loadable_as_a_whole(project):
    technology, other = '[[technology]]\nname = "postbox"\nkind = "queue"\n', "tools/graphlin/broker.toml"
    project.write(FILES | {PACK: FILES[PACK].replace(technology, ""), other: technology}).commit()
    bench = Bench(project)
    with pytest.raises(UserError, match=r"new\.toml, which has a fault at `http\.reqest`"):
        bench.patch(bench.open(), edit("tools/graphlin/new.toml", "", "[[http.reqest]]\n"))
    with pytest.raises(UserError, match="technology"):
        bench.patch(bench.open(other), edit(other, "postbox", "mailbox"))
    bench.patch(bench.open(PACK), edit(PACK, "# Our own", "# This"))
    assert "# This file" in (project.root / PACK).read_text()


def test_an_editors_lock_file_is_no_pack(project):
    (project.write(FILES).root / "tools/graphlin/.#in-house.toml").symlink_to("me@laptop.1")
    assert arrows(project) == ARROWS


def test_with_read_source_off_no_pack_is_read_or_stored(project):
    project.write(FILES | {"tools/graphlin/bad.toml": "["}).run("policy", "read_source", "off")
    project.start()
    project.run("task", "open", "Work")
    project.run("stop")
    assert b"Our own file" not in project.stored_bytes()
