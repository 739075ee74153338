// The boxes of a level in rows, and the cost of what a reader minds: arrows that point up, cross, run flat or meet a box.

/** A box, as the annealer sees it. */
export interface Body {
  width: number;
  /** From 0, for a box that only uses others, to 1, for one that is only used. */
  depth: number;
}

/** An arrow, as the annealer sees it: something that pulls two boxes together. */
export interface Spring {
  source: number;
  target: number;
  /** About 1; more for a heavy arrow. */
  weight: number;
}

export interface Room {
  width: number;
  rows: number;
  gap: number;
}

/** A box's place: its row, and the `x` of its middle. */
export interface Slot {
  x: number;
  row: number;
}

const COST = {
  upward: 900,
  sideways: 420,
  aside: 150,
  row: 120,
  run: 0.12,
  flatness: 1 / 1700,
  plumb: -6,
  crossing: 130,
  throughBox: 190,
  overlap: 9,
  offCentre: 0.02,
  offDepth: 14,
};
/** The share of a row's height that its boxes take. */
const BOX_SHARE = 0.44;
const BUSY = 6;
const BERTH = 20;
const LABEL_ROOM = 124;

export interface Piece extends Body, Slot {
  lines: Line[];
}

/** A spring as a straight segment, from one box's edge to another's; y counts rows. */
interface Line {
  from: Piece;
  to: Piece;
  weight: number;
  y0: number;
  y1: number;
  /** Its bounds, which rule out most crossings and collisions cheaply. */
  top: number;
  foot: number;
  left: number;
  right: number;
}

export type Move = [piece: Piece, x: number, row: number];

export class Board {
  readonly pieces: Piece[];
  private readonly lines: Line[];
  private readonly room: Room;

  constructor(bodies: Body[], springs: Spring[], room: Room, random: () => number) {
    this.room = room;
    this.pieces = bodies.map(({ width, depth }) => {
      return {
        width,
        depth,
        x: (random() - 0.5) * room.width * 0.7,
        row: Math.round(depth * (room.rows - 1)),
        lines: [],
      };
    });
    this.lines = springs.map(({ source, target, weight }) => {
      const [from, to] = [this.pieces[source] as Piece, this.pieces[target] as Piece];
      const line = { from, to, weight, y0: NaN, y1: NaN, top: NaN, foot: NaN, left: NaN, right: NaN };
      line.from.lines.push(line);
      line.to.lines.push(line);
      return line;
    });
    for (const piece of this.pieces) this.put(piece, piece.x, piece.row);
  }

  put(piece: Piece, x: number, row: number) {
    const reach = Math.max(0, (this.room.width - piece.width) / 2);
    piece.x = Math.max(-reach, Math.min(reach, x));
    piece.row = Math.max(0, Math.min(this.room.rows - 1, row));
    for (const line of piece.lines) {
      const edge = (Math.sign(line.to.row - line.from.row) * BOX_SHARE) / 2;
      line.y0 = line.from.row + edge;
      line.y1 = line.to.row - edge;
      line.top = Math.min(line.y0, line.y1);
      line.foot = Math.max(line.y0, line.y1);
      line.left = Math.min(line.from.x, line.to.x);
      line.right = Math.max(line.from.x, line.to.x);
    }
  }

  /** Every term of the cost in which the piece has a part. */
  costOf(piece: Piece): number {
    let cost =
      Math.abs(piece.x) * COST.offCentre + Math.abs(piece.row - piece.depth * (this.room.rows - 1)) * COST.offDepth;
    for (const other of this.pieces) {
      if (other === piece || other.row !== piece.row) continue;
      cost += Math.max(0, this.room.gap - space(piece, other)) * COST.overlap;
    }
    for (const line of this.lines) if (line.top <= piece.row && piece.row <= line.foot) cost += collision(line, piece);
    for (const line of piece.lines) {
      const { top, foot, left, right } = line;
      cost += strain(line);
      if (Math.ceil(top) <= foot) {
        for (const other of this.pieces) if (top <= other.row && other.row <= foot) cost += collision(line, other);
      }
      for (const other of this.lines) {
        const isNear = other.top < foot && top < other.foot && other.left < right && left < other.right;
        if (isNear && cross(line, other)) cost += COST.crossing;
      }
    }
    return cost;
  }

  /** The moves that would clear a piece's row around it. */
  elbowRoom(piece: Piece): Move[] {
    const row = this.pieces.filter((other) => other !== piece && other.row === piece.row);
    const moves: Move[] = [];
    for (const side of [-1, 1]) {
      let edge = side * piece.x + piece.width / 2 + this.room.gap;
      const beyond = row.filter((other) => other.x > piece.x === side > 0).sort((a, b) => side * (a.x - b.x));
      for (const other of beyond) {
        if (side * other.x - other.width / 2 > edge - 1) break;
        moves.push([other, side * (edge + other.width / 2), other.row]);
        edge += other.width + this.room.gap;
      }
    }
    return moves;
  }

  /** Moves a piece, and returns what that adds to the cost. */
  move(piece: Piece, x: number, row: number): number {
    const before = this.costOf(piece);
    this.put(piece, x, row);
    return this.costOf(piece) - before;
  }
}

const space = (a: Piece, b: Piece) => Math.abs(a.x - b.x) - (a.width + b.width) / 2;

function strain({ from, to, weight }: Line): number {
  const [run, drop] = [Math.abs(to.x - from.x), to.row - from.row];
  const rows = Math.max(1, Math.abs(drop));
  const shape =
    run * COST.run + (run * run * COST.flatness) / rows + (run < 0.5 ? COST.plumb : 0) + (rows - 1) * COST.row;
  // A busy box may keep a box that only it knows at its side.
  const isAside = to.lines.length === 1 && from.lines.length >= BUSY;
  if (drop === 0)
    return (
      shape + (isAside ? COST.aside : COST.sideways * weight) + Math.max(0, LABEL_ROOM - space(from, to)) * COST.overlap
    );
  return shape + (drop < 0 ? COST.upward * weight : 0);
}

/** The cost of a line passing through a box. It grows with depth, which shows the box the way out. */
function collision({ from, to, y0, y1 }: Line, piece: Piece): number {
  if (piece === from || piece === to) return 0;
  if (y0 === y1) return piece.row === y0 && (piece.x - from.x) * (piece.x - to.x) < 0 ? 3 * COST.throughBox : 0;
  if ((piece.row - y0) * (piece.row - y1) >= 0) return 0;
  const slope = (to.x - from.x) / (y1 - y0);
  const reach = piece.width / 2 + BERTH + (Math.abs(slope) * BOX_SHARE) / 2;
  const depth = reach - Math.abs(from.x + slope * (piece.row - y0) - piece.x);
  return depth > 0 ? COST.throughBox * (0.3 + (2 * depth) / reach) : 0;
}

function cross(a: Line, b: Line): boolean {
  if (a.from === b.from || a.to === b.to || a.from === b.to || a.to === b.from) return false;
  return straddles(a, b) && straddles(b, a);
}

function straddles(a: Line, b: Line): boolean {
  const dx = a.to.x - a.from.x;
  const dy = a.y1 - a.y0;
  return (dx * (b.y0 - a.y0) - dy * (b.from.x - a.from.x)) * (dx * (b.y1 - a.y0) - dy * (b.to.x - a.from.x)) < 0;
}
