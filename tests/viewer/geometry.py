"""Measures what the browser has drawn, with none of the viewer's own arithmetic."""

from pathlib import Path

_RECTS = """() => Object.fromEntries([...document.querySelectorAll(".box")].map((box) => {
  const { x, y, width, height } = box.querySelector(".body").getBoundingClientRect();
  return [box.dataset.id, { x, y, width, height }];
}))"""

_FLAWS = Path(__file__).with_name("flaws.js").read_text()


def rects(viewer):
    """Each box's place on the screen, by box id."""
    return viewer.page.evaluate(_RECTS)


def moved(before, after):
    """The boxes of both pictures whose corner is elsewhere in the second."""
    return [id for id in before if id in after and any(abs(before[id][a] - after[id][a]) > 1 for a in "xy")]


def flaws(viewer, minimum_text_px=9):
    return viewer.page.evaluate(_FLAWS, minimum_text_px)
