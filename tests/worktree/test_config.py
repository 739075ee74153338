"""Whatever a repository puts in graphlin.toml, the answer is a configuration or one line."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from graphlin.core.config import parse_config
from graphlin.model.errors import UserError

PIECES = st.sampled_from(
    ["exclude", "layers", " = ", "[", "]", '"', "a/**", ",", "\n", "{", "}", "1", "\\", "\x1b", "é"]
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.binary(max_size=60) | st.lists(PIECES).map(lambda pieces: "".join(pieces).encode()))
@example(b"exclude = " + b"[" * 10_000)
@example(b"exclude = " + b"9" * 10_000)
def test_any_bytes(content):
    try:
        assert all(isinstance(pattern, str) for pattern in parse_config(content).exclude)
    except UserError as refusal:
        assert str(refusal).startswith("graphlin.toml ") and "\n" not in str(refusal)
