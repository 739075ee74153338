import pytest

from tests.extraction.cases import describe, load_cases
from tests.support.linking import Mapped, parsed_files


@pytest.fixture(scope="module", params=load_cases(), ids=lambda case: case.name)
def case(request):
    return request.param


@pytest.fixture(scope="module")
def parsed(case):
    return parsed_files(case.files)


@pytest.fixture(scope="module")
def scanned(parsed):
    """The one clean scan of a case, which its tests share and none edits."""
    return Mapped(parsed)


def test_the_graph_is_as_the_case_expects(case, scanned):
    assert case.files
    assert case.expected
    for aspect, expected in case.expected.items():
        assert describe(scanned, aspect) == expected, aspect


def test_files_may_come_and_go_one_at_a_time(parsed, scanned):
    mapped, whole = Mapped({}), scanned.content
    for path, file in parsed.items():
        mapped.edit({path: file})
    assert mapped.content == whole
    for path, file in parsed.items():
        mapped.edit({path: None})
        assert mapped.content == Mapped({other: each for other, each in parsed.items() if other != path}).content
        mapped.edit({path: file})
        assert mapped.content == whole


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_graph(case, scanned, encoding):
    saved = {path: (text or "\n").replace("\n", "\r\n").encode(encoding) for path, text in case.files.items()}
    assert Mapped(saved).content == scanned.content
