from graphlin.core.queries.parts import parts_in_brief
from tests.support.linking import Mapped
from tests.viewer.live import FILES


def test_a_library_s_folders_take_a_line_each():
    brief = parts_in_brief(Mapped(FILES).graph)
    assert [(part.node.name, part.files) for part in brief.parts] == [("api", 2), ("core", 2), ("store", 1)]
    assert brief.uses == {"api": ["store", "core"]} and not brief.connections
