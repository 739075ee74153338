import type { Arrangement } from "../api/types";

/** The arrangement of every level seen so far, and which of them the daemon has yet to hear of. */
export class Positions {
  private readonly levels: Map<string, Arrangement>;
  private readonly unsaved = new Set<string>();

  constructor(levels: Record<string, Arrangement>) {
    this.levels = new Map(Object.entries(levels));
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
  }

  copy(): Positions {
    return new Positions(Object.fromEntries(this.levels));
  }

  markUnsaved(levels: string[]) {
    for (const level of levels) this.unsaved.add(level);
  }

  takeUnsaved(): Record<string, Arrangement> {
    const levels = Object.fromEntries([...this.unsaved].map((level) => [level, this.get(level)]));
    this.unsaved.clear();
    return levels;
  }
}
