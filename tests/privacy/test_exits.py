"""A password that only the syntax tree finds is in no excerpt and no hash, whichever release made them."""

import pytest

from graphlin.core.privacy import mark_masked, mask
from graphlin.core.recorded.anchors import LineHashes, make_anchor
from graphlin.core.snippets import digest_lines
from graphlin.model.errors import UserError
from graphlin.model.graph import Evidence
from graphlin.store.database import pack
from graphlin.workspace.recorded import storage
from tests.recorded.conftest import library, reopen
from tests.recorded.library import anchor, entity
from tests.support.usecases import act

__all__ = ["library", "reopen"]

LINE = 'return jwt.encode(claims, "marigold")'
SOURCE = f"import jwt\n\n\ndef issue(claims):\n    {LINE}\n"
FUNCTION = "function:tokens.py#issue"


def lines(library, evidence):
    return "\n".join(library.workspace.read(lambda view: view.excerpt(evidence)).lines)


def released_anchor():
    """An anchor as release 0.1.0 made it, when only patterns hid secrets."""
    return make_anchor("tokens.py", LineHashes(digest_lines(mark_masked(mask(SOURCE.encode())))), (5, 5), {})


def test_the_hash_of_evidence_does_not_depend_on_the_password(library):
    library.edit({"tokens.py": SOURCE})
    evidence = library.node(FUNCTION).evidence[0]
    assert lines(library, evidence).endswith('jwt.encode(claims, "REDACTED")')
    library.edit({"tokens.py": SOURCE.replace("marigold", "primrose")})
    assert library.node(FUNCTION).evidence[0] == evidence
    library.edit({"tokens.py": SOURCE.replace("(claims, ", "({}, ")})
    assert library.node(FUNCTION).evidence[0] != evidence


def test_a_quotation_with_the_password_is_found_and_a_false_one_is_not(library):
    library.edit({"tokens.py": SOURCE})
    library.record(entities=[entity("Net", anchor(LINE, "tokens.py"))])
    assert library.place() == "tokens.py:5"
    with pytest.raises(UserError, match="not in the file"):
        library.record(entities=[entity("False", anchor(LINE.replace("claims", "other"), "tokens.py"))])


def test_an_anchor_of_the_release_stays_current_and_is_hashed_afresh(library):
    library.edit({"tokens.py": SOURCE})
    old = released_anchor()
    cited = {"path": old.path, "start_line": 5, "end_line": 5, "hash": old.hash, "trace": old.trace}
    library.record("import", entities=[entity("Net", cited)])
    evidence = library.node("invariant:Net").evidence[0]
    assert library.place() == "tokens.py:5" and evidence.hash != old.hash and "REDACTED" in lines(library, evidence)
    stored = library.workspace.read(storage.local_facts).stored
    assert old.hash not in repr(stored) + repr(library.export())


def test_a_copy_that_the_release_stored_is_shown_without_the_password(library):
    act(library.workspace, "policy", {"switch": "persist_evidence", "on": True, "confirmed": True})
    library.workspace.read(lambda view: view.store.texts).add({"tokens.py": pack(SOURCE.encode())})
    assert lines(library, Evidence("tokens.py", 5, 5, released_anchor().hash)).endswith('"REDACTED")')


def test_a_projects_own_pack_hides_more(library):
    rules = '[[secrets.call]]\ncalls = ["safe.unlock"]\npositions = [1]\n'
    rules += '[[secrets.command]]\ncommands = ["acme"]\noptions = ["-x"]\n'
    source = 'def issue():\n    safe.unlock("front", "marigold")\n    run("acme -x primrose")\n'
    library.edit({"tokens.py": source, "own.toml": rules, "graphlin.toml": 'packs = ["own.toml"]'})
    shown = lines(library, library.node(FUNCTION).evidence[0])
    assert shown + "\n" == source.replace("marigold", "REDACTED").replace("primrose", "REDACTED")
