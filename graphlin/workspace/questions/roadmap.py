"""What `ROADMAP.md` says is to be done now."""

from graphlin.workspace.params import Params
from graphlin.workspace.reading import Reading
from graphlin.workspace.roadmap import read_roadmap


def answer(reading: Reading, params: Params) -> dict[str, object]:
    roadmap = read_roadmap(reading)
    return {"now": [item.text for item in roadmap.items if item.horizon == "Now" and not item.done] if roadmap else []}
