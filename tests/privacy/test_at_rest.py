"""No password in a file is stored, however it is written. The search goes through all that is compressed."""

from hypothesis import given
from hypothesis import strategies as st

from graphlin.core.privacy.spans import spans_of, strings_at
from tests.privacy.samples import FILES, SAMPLES, leaked

ACROSS_FILES = {
    "compose.yaml": "services:\n  shop: {build: .}\n  db: {image: postgres}\n",
    "local.py": (
        'WORD = "Maple2031x"\nHOOK = "https://hooks.acme.io/T01/Falcon1987"\nHALF = "Cop"\nPART = "Tiger1987"\n'
    ),
    "app.py": (
        "import os, psycopg, requests\nfrom local import HALF, HOOK, PART, WORD\nimport local\n\n\ndef main():\n"
        "    psycopg.connect(f\"postgresql://shop:{os.getenv('WORD', WORD)}@db/shop\")\n"
        "    requests.post(HOOK)\n"
        "    requests.get(f'https://hooks.acme.io/bot{PART}/send?chat={getattr(local, WORD)}')\n"
        "    requests.post(os.getenv('OTHER', HOOK + '/' + HALF + 'per77'))\n"
    ),
}


def test_no_password_is_stored_by_a_scan_a_diff_or_a_daemon(project):
    project.write(FILES).commit()
    project.run("scan")
    assert not leaked(project.stored_bytes())
    project.write({path: f"{text}\n" for path, text in SAMPLES.values()})
    project.start()
    project.run("diff")
    stored = project.stored_bytes()
    assert b"rates.acme.io" in stored
    assert not leaked(stored)


def test_a_password_that_one_file_takes_from_another_is_not_stored(project):
    names = {node["name"] for node in project.write(ACROSS_FILES).graph()["nodes"]}
    assert {"hooks.acme.io", "db"} <= names
    stored = project.stored_bytes().lower()
    assert b"hooks.acme.io" in stored
    assert [word for word in (b"maple2031x", b"falcon1987", b"per77", b"tiger1987") if word in stored] == []


def test_a_string_that_is_looked_for_as_an_export_a_file_or_a_module_is_not_stored(project):
    reader = "import * as all from './index';\nall['Harbor2024'].run();\nnew Worker('Harbor2024/Harbor2024.js');\n"
    project.write({"shop/__init__.py": "", "shop/settings.py": "A = ['shop.Harbor2024.x', 'Harbor2024.shop']\n"})
    project.write({"index.ts": "export * from './a';\n", "a.ts": "export const a = 1;\n", "reader.ts": reader})
    project.run("scan")
    stored = project.stored_bytes()
    assert b"reader.ts" in stored
    assert b"Harbor2024" not in stored


@given(st.lists(st.binary(max_size=12) | st.sampled_from([b'a\\"b', b"\\n\\\\"])), st.binary(max_size=40))
def test_any_string_is_read_back_from_its_span_in_any_text(strings, text):
    assert strings_at(spans_of(strings, text), text) == strings
