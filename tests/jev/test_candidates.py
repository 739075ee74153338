"""Which calls become candidates, and what goes with them."""

import pytest

from graphlin.core.classify.candidates import MAX_CANDIDATES, Doubt, batches, signals
from graphlin.core.classify.gathering import MAX_FILE_CANDIDATES, MAX_SPAN_LINES
from graphlin.core.classify.scoring import Case, candidates_of
from graphlin.packs import load_rules
from tests.jev.samples import orders

UNFAMILIAR = {
    "python": {"a.py": orders()},
    "typescript": {
        "a.ts": 'import { open } from "shelfdb";\nconst shelf = open();\nfunction save(o) {\n  shelf.put(o);\n}\n'
    },
    "go": {
        "a.go": 'package a\n\nimport "github.com/x/shelfdb"\n\nfunc save(shelf *shelfdb.DB) {\n\tshelf.Put("o")\n}\n'
    },
    "rust": {
        "src/lib.rs": "use shelfdb::Shelf;\n\nfn save(shelf: &Shelf) {\n    shelf.put(1);\n}\n",
        "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nshelfdb = "1"\n',
    },
    "java": {
        "A.java": "import io.shelfdb.Shelf;\n\nclass A {\n  void save(Shelf shelf) {\n    shelf.put(1);\n  }\n}\n"
    },
    "csharp": {"A.cs": "using ShelfDb;\n\nclass A {\n  void save(Shelf shelf) {\n    shelf.Put(1);\n  }\n}\n"},
}


def found(files):
    return candidates_of(Case("case", files, {}), load_rules())


@pytest.mark.parametrize("language", UNFAMILIAR)
def test_a_call_into_an_unfamiliar_library_comes_with_its_import(language):
    [candidate] = found(UNFAMILIAR[language])
    [entity] = candidate.entities
    assert candidate.caller.endswith("save")
    assert (entity.name, entity.doubt, entity.calls[0].lower()) == ("shelf", Doubt.UNFAMILIAR, "put")
    assert "shelf" in entity.library.lower()
    assert "shelfdb" in entity.context[0].text.lower()


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "import json\n\ndef f(s, log):\n    log.info(s.strip())\n    return f(json.loads(s).get('a'))\n"},
        {"a.py": "import psycopg\n\ndef f():\n    psycopg.connect('').execute('DELETE FROM orders')\n"},
        {"tests/test_a.py": orders()},
        {"_vendor/a.py": orders()},
        {"a.py": orders("x" * 5000)},
    ],
    ids=["resolved or everyday", "known library", "test", "vendored", "too long"],
)
def test_nothing_is_asked_about(files):
    assert not [candidate for candidate in found(files) if candidate.caller != "(top level)"]


def test_a_client_made_in_another_file_brings_those_lines_alone():
    [candidate] = found(
        {
            "a.py": "from db import shelf\n\ndef save(order):\n    shelf.put(order)\n",
            "db.py": "import shelfdb\n\nUNRELATED = 1\nshelf = shelfdb.connect()\n",
        }
    )
    assert [span.text for span in candidate.spans[1:]] == ["import shelfdb", "shelf = shelfdb.connect()"]


def test_an_import_that_leads_nowhere_names_the_entity():
    [candidate] = found({"app/a.py": "from .ledger import book\n\ndef save(order):\n    book.post(order)\n"})
    assert (candidate.entities[0].library, candidate.spans[1].text) == ("ledger", "from .ledger import book")


def test_a_tentative_call_offers_the_parsers_own_suspects():
    text = "def a(): ...\ndef b(): ...\nHANDLERS = {'a': a, 'b': b}\n\ndef run(key):\n    HANDLERS[key]()\n"
    [entity] = found({"a.py": text})[0].entities
    assert entity.doubt is Doubt.TENTATIVE
    assert {target.name: target.is_suspected for target in entity.targets} == {"a": True, "b": True}


def test_a_long_function_gives_a_window_that_ranks_lower():
    long = orders().replace("def save(order):\n", "def save(order):\n" + "    order += 1\n" * 200)
    [partial], [whole] = found({"a.py": long}), found({"a.py": orders()})
    assert "shelf.put" in partial.snippet.text and partial.snippet.text.count("\n") < MAX_SPAN_LINES
    priorities = [signals(whole, is_new=True), signals(whole, is_new=False), signals(partial, is_new=False)]
    assert priorities[0].priority > priorities[1].priority > priorities[2].priority


def test_a_file_and_a_request_hold_so_many_candidates_and_no_more():
    many = found({"a.py": "import shelfdb\n" + "".join(f"def f{n}():\n    shelfdb.put({n})\n" for n in range(99))})
    assert len(many) == MAX_FILE_CANDIDATES
    assert {len(batch) for batch in batches(many)} == {MAX_CANDIDATES}
