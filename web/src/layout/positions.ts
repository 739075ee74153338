import type { Arrangement, Spot } from "../api/types";

/** The arrangement of every level seen so far, and which of them the daemon has yet to hear of. */
export class Positions {
  private readonly levels: Map<string, Arrangement>;
  private readonly unsaved = new Set<string>();
  /** The boxes whose pins the user has changed since the last save. */
  private readonly moved = new Set<string>();
  /** What the daemon last said. */
  private stored: Record<string, Arrangement>;

  constructor(levels: Record<string, Arrangement>) {
    this.levels = new Map(Object.entries(levels));
    this.stored = levels;
  }

  get(level: string): Arrangement {
    return this.levels.get(level) ?? { home: {} };
  }

  set(level: string, arrangement: Arrangement) {
    if (JSON.stringify(arrangement) === JSON.stringify(this.levels.get(level))) return;
    this.levels.set(level, arrangement);
    this.unsaved.add(level);
  }

  /** Moves a box and pins it. */
  move(level: string, id: string, dx: number, dy: number) {
    const arrangement = structuredClone(this.get(level));
    for (const spots of [arrangement.home, arrangement.opened?.spots]) {
      const spot = spots?.[id];
      if (spot) Object.assign(spot, { x: spot.x + dx, y: spot.y + dy, pinned: true });
    }
    this.set(level, arrangement);
    this.moved.add(id);
  }

  /** Starts a level again, without the pins of its boxes. */
  replace(level: string, home: Record<string, Spot>) {
    for (const id of Object.keys(home)) if (this.get(level).home[id]?.pinned) this.moved.add(id);
    this.set(level, { home });
  }

  /** Takes in the pins that moved code or another worktree has brought, and returns whether there was one. */
  adopt(levels: Record<string, Arrangement>): boolean {
    const isAt = (spot: Spot, other?: Spot) => other?.pinned && other.x === spot.x && other.y === spot.y;
    let hasNews = false;
    for (const [level, { home }] of Object.entries(levels)) {
      const [own, before] = [this.get(level).home, this.stored[level]?.home];
      const pins = Object.entries(home).filter(
        ([id, spot]) => spot.pinned && !this.moved.has(id) && !isAt(spot, own[id]) && !isAt(spot, before?.[id]),
      );
      if (!pins.length && this.levels.has(level)) continue;
      this.levels.set(level, { home: { ...home, ...own, ...Object.fromEntries(pins) } });
      hasNews ||= pins.length > 0;
    }
    this.stored = levels;
    return hasNews;
  }

  copy(): Positions {
    return new Positions(Object.fromEntries(this.levels));
  }

  markUnsaved(levels: string[], moved: string[]) {
    for (const id of moved) this.moved.add(id);
    for (const level of levels) this.unsaved.add(level);
  }

  takeUnsaved(): { levels: Record<string, Arrangement>; moved: string[] } {
    const levels = Object.fromEntries([...this.unsaved].map((level) => [level, this.get(level)]));
    const moved = [...this.moved];
    this.unsaved.clear();
    this.moved.clear();
    return { levels, moved };
  }
}
