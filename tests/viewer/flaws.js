// What a reader would hold against the picture on screen.
(minimumTextPx) => {
  const flaws = [];
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  const screen = document.querySelector(".map").getBoundingClientRect();
  const boxes = all(".box").map((element) => ({
    element, id: element.dataset.id, isOpen: element.matches(".open"),
    rect: element.querySelector(".body").getBoundingClientRect(),
  }));
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const holds = (frame, box) => frame.isOpen && frame !== box && within(box.rect, frame.rect);
  for (const [index, a] of boxes.entries()) {
    if (!within(a.rect, screen)) flaws.push(`off screen: ${a.id}`);
    for (const b of boxes.slice(index + 1)) {
      if (overlap(a.rect, b.rect) && !holds(a, b) && !holds(b, a)) flaws.push(`overlap: ${a.id}, ${b.id}`);
    }
    for (const text of all(".name, .subtitle", a.element)) {
      if (!within(text.getBoundingClientRect(), a.rect)) flaws.push(`clipped: ${text.textContent}`);
    }
  }
  for (const text of all(".map :is(.name, .subtitle, .label text)")) {
    const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    if (size < minimumTextPx) flaws.push(`unreadable: ${text.textContent} at ${size.toFixed(1)} px`);
  }
  const labels = all(".label").map((label) => ({ id: label.dataset.id, rect: label.firstChild.getBoundingClientRect() }));
  for (const [index, label] of labels.entries()) {
    for (const other of [...labels.slice(index + 1), ...boxes.filter((box) => !box.isOpen)]) {
      if (overlap(label.rect, other.rect)) flaws.push(`label hidden: ${label.id}, ${other.id}`);
    }
  }
  for (const line of all(".map .line")) {
    const ends = [line.dataset.source, line.dataset.target].map((id) => byId.get(id));
    const path = line.querySelector(".stroke");
    const matrix = path.getScreenCTM();
    const points = [];
    for (let at = 0; at < path.getTotalLength(); at += 5) points.push(path.getPointAtLength(at).matrixTransform(matrix));
    for (const box of boxes.filter((box) => !ends.some((end) => holds(box, end)))) {
      const { left, right, top, bottom } = box.rect;
      const cuts = ({ x, y }) => x > left + 3 && x < right - 3 && y > top + 3 && y < bottom - 3;
      if (points.some(cuts)) flaws.push(`arrow through a box: ${line.dataset.id}, ${box.id}`);
    }
  }
  return flaws;
}
