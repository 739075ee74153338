"""However a project came to be, its graph is the one that a clean scan gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extraction.cases import describe, load_cases
from tests.support.linking import Mapped

CASES = [case for case in load_cases() if len(case.files) > 1]
BREAKAGES = ["(", "{ [", "def broken(:", '"', "\0"]


@st.composite
def changed_text(draw, text):
    lines = text.split("\n")
    at, other = draw(st.integers(0, len(lines) - 1)), draw(st.integers(0, len(lines) - 1))
    match draw(st.sampled_from(["drop", "copy", "swap", "shift", "rename", "break"])):
        case "drop":
            del lines[at]
        case "copy":
            lines.insert(other, lines[at])
        case "swap":
            lines[at], lines[other] = lines[other], lines[at]
        case "shift":
            lines.insert(at, "")
        case "rename":
            words = [
                "".join(filter(str.isalnum, word)) for word in lines[at].replace("(", " ").replace(".", " ").split()
            ]
            word = draw(st.sampled_from([word for word in words if word] or ["x"]))
            return text.replace(word, f"{word}2")
        case "break":
            lines.insert(at, draw(st.sampled_from(BREAKAGES)))
    return "\n".join(lines)


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(CASES), min_size=1, max_size=3), st.data())
def test_edits_renames_deletions_and_breakages_leave_no_trace(cases, data):
    original = {path: text for case in cases for path, text in case.files.items()}
    files = dict(original)
    mapped = Mapped(files)
    for _ in range(data.draw(st.integers(1, 6))):
        path = data.draw(st.sampled_from(sorted(files)))
        folder, slash, name = path.rpartition("/")
        match data.draw(st.sampled_from(["edit", "edit", "edit", "delete", "rename", "move", "restore"])):
            case "edit":
                change = {path: data.draw(changed_text(files[path] or ""))}
            case "delete":
                change = {path: None}
            case "rename":
                change = {path: None, f"{folder}{slash}other{name}": files[path]}
            case "move":
                change = {path: None, f"moved/{path}": files[path]}
            case "restore":
                change = {path: original.get(path)}
        files |= change
        mapped.edit(change)
        if not any(gaps.damaged_lines for gaps in mapped.gaps.values()):
            assert mapped.content == Mapped(files).content
    mended = {path: original.get(path) for path, gaps in mapped.gaps.items() if gaps.damaged_lines}
    mapped.edit(mended)
    if not any(gaps.damaged_lines for gaps in mapped.gaps.values()):
        assert mapped.content == Mapped(files | mended).content


LIBRARY = """\
class Store:
    def save(self): ...

def connect():
    return Store()

def unrelated():
    return 1
"""


def test_an_edit_relinks_only_the_files_that_read_what_changed():
    mapped = Mapped(
        {
            "lib.py": LIBRARY,
            "user.py": "from lib import connect\nconnect().save()\n",
            "waiting.py": "from lib import later\nlater()\n",
            "bystander.py": "import json\n",
        }
    )
    assert mapped.edit({"lib.py": "\n\n" + LIBRARY.replace("return 1", "return print(2)")}) == {"lib.py"}
    assert mapped.edit({"lib.py": LIBRARY + "def later(): ...\n"}) == {"lib.py", "waiting.py"}
    assert mapped.edit({"lib.py": LIBRARY.replace("save", "keep") + "def later(): ...\n"}) == {"lib.py", "user.py"}


@pytest.mark.parametrize(
    ("path", "constant", "user"),
    [
        ("{}.py", "LIMITS = {{'most': {}}}", "from lib import LIMITS\ndef fits(n): return n < LIMITS['most']"),
        ("{}.ts", "export const LIMITS = {{ most: {} }}", "import { LIMITS } from './lib'; const a = 1 < LIMITS.most"),
    ],
)
def test_a_new_value_for_a_constant_relinks_none_of_the_files_that_only_name_it(path, constant, user):
    lib = path.format("lib")
    mapped = Mapped({lib: constant.format(1), path.format("user"): user})
    assert mapped.edit({lib: constant.format(2)}) == {lib}
    assert mapped.edit({lib: constant.format(2).replace("LIMITS", "CAPS")}) == {lib, path.format("user")}


def test_a_new_getter_is_called_by_the_files_that_already_read_its_name():
    user = "from lib import Loan\ndef warn(loan: Loan): return loan.late\n"
    mapped = Mapped({"lib.py": "class Loan:\n    late = False\n", "user.py": user, "other.py": "import lib\n"})
    assert mapped.edit({"lib.py": "class Loan:\n    @property\n    def late(self): ...\n"}) == {"lib.py", "user.py"}
    assert describe(mapped, "calls") == ["user.py#warn -> lib.py#Loan.late"]


def test_each_step_of_a_chain_is_cited_at_its_own_line():
    source = "class Loan { get late() {} }\nconst loan = new Loan();\nconst warn = () => loan\n  .late;\n"
    edges = Mapped({"a.ts": source}).graph.edges_from("function:a.ts#warn")
    lines = {edge.target: edge.evidence[0].start_line for edge in edges}
    assert lines == {"constant:a.ts#loan": 3, "function:a.ts#Loan.late": 4}


def test_a_file_that_becomes_too_deep_to_parse_keeps_its_nodes_stale():
    mapped = Mapped({"app.py": "def main(): ...\n"})
    mapped.edit({"app.py": "def main(): ...\nx = " + "[" * 10_000 + "]" * 10_000})
    assert mapped.gaps["app.py"].unparsed == "nested too deeply"
    assert mapped.graph.node("function:app.py#main").validity == "stale"


def test_an_edit_to_who_calls_shared_code_moves_its_arrow():
    caller = "import shared\n\n\ndef main():\n    shared.{}()\n"
    files = {
        "compose.yaml": "services:\n  a: {build: ., command: python a.py}\n  b: {build: ., command: python b.py}\n",
        "shared.py": "import requests\n\ndef rates(): requests.get('https://rates.acme.io/')\ndef other(): ...\n",
        "a.py": caller.format("rates"),
        "b.py": caller.format("other"),
    }
    mapped = Mapped(files)
    assert describe(mapped, "system view") == ["service:a calls -> external:rates.acme.io"]
    mapped.edit({"a.py": caller.format("other"), "b.py": caller.format("rates")})
    assert describe(mapped, "system view") == ["service:b calls -> external:rates.acme.io"]
    for change in (
        {"b.py": caller.format("other")},
        {"shared.py": files["shared.py"].replace("\ndef r", "@job\ndef r")},
    ):
        files |= {"a.py": caller.format("other"), **change}
        mapped.edit(change)
        assert mapped.content == Mapped(files).content
