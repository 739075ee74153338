import pytest

from tests.extraction.cases import describe, load_cases
from tests.support.linking import Mapped

each_case = pytest.mark.parametrize("case", load_cases(), ids=lambda case: case.name)


@each_case
def test_the_graph_is_as_the_case_expects(case):
    mapped = Mapped(case.files)
    assert case.files
    assert case.expected
    for aspect, expected in case.expected.items():
        assert describe(mapped, aspect) == expected, aspect


@each_case
def test_files_may_come_and_go_one_at_a_time(case):
    mapped = Mapped({})
    for path, text in case.files.items():
        mapped.edit({path: text})
    whole = Mapped(case.files).content
    assert mapped.content == whole
    for path, text in case.files.items():
        mapped.edit({path: None})
        assert mapped.content == Mapped({other: body for other, body in case.files.items() if other != path}).content
        mapped.edit({path: text})
        assert mapped.content == whole


@each_case
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_graph(case, encoding):
    saved = {path: (text or "\n").replace("\n", "\r\n").encode(encoding) for path, text in case.files.items()}
    assert Mapped(saved).content == Mapped(case.files).content
