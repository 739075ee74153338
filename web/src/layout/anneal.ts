// Chooses a row and a place for each box of a level by simulated annealing. The cost is what a reader minds:
// arrows that point up, cross, run flat or meet a box. The same input always gives the same result.

export interface Body {
  width: number;
  /** From 0, for a box that only uses others, to 1, for one that is only used. */
  depth: number;
}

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

/** `x` is the middle of the box. */
export interface Seat {
  x: number;
  row: number;
}

const COST = {
  upward: 900,
  sideways: 420,
  row: 95,
  run: 0.12,
  flatness: 1 / 1500,
  plumb: -10,
  crossing: 130,
  throughBox: 190,
  overlap: 9,
  offCentre: 0.04,
  offDepth: 14,
};
/** The share of a row's height that its boxes take. */
const BOX_SHARE = 0.44;
const BERTH = 14;
const LABEL_ROOM = 100;
const HEAT = { first: 300, last: 4 };
const MOVES_PER_BOX = 400;
const MAX_MOVES = 16_000;
const MAX_RUNS = 6;

function randomFrom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

interface Piece extends Body, Seat {
  lines: Line[];
}

/** A spring as a straight segment, from one box's edge to another's; y counts rows. */
interface Line {
  from: Piece;
  to: Piece;
  weight: number;
  y0: number;
  y1: number;
}

class Board {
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
      const line = { from: this.pieces[source] as Piece, to: this.pieces[target] as Piece, weight, y0: 0, y1: 0 };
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
    for (const line of this.lines) if (meets(line, piece)) cost += COST.throughBox;
    for (const line of piece.lines) {
      cost += strain(line);
      for (const other of this.pieces) if (meets(line, other)) cost += COST.throughBox;
      for (const other of this.lines) if (cross(line, other)) cost += COST.crossing;
    }
    return cost;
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
  if (drop === 0) return shape + COST.sideways * weight + Math.max(0, LABEL_ROOM - space(from, to)) * COST.overlap;
  return shape + (drop < 0 ? COST.upward * weight : 0);
}

function meets({ from, to, y0, y1 }: Line, piece: Piece): boolean {
  if (piece === from || piece === to) return false;
  if (y0 === y1) return piece.row === y0 && (piece.x - from.x) * (piece.x - to.x) < 0;
  if ((piece.row - y0) * (piece.row - y1) >= 0) return false;
  const slope = (to.x - from.x) / (y1 - y0);
  const reach = piece.width / 2 + BERTH + (Math.abs(slope) * BOX_SHARE) / 2;
  return Math.abs(from.x + slope * (piece.row - y0) - piece.x) < reach;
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

type Move = [piece: Piece, x: number, row: number];

/** A swap, a hop beside another box or in line with a neighbour, or a nudge to one box or a cluster. */
function propose({ pieces }: Board, gap: number, heat: number, random: () => number): Move[] {
  const any = <T>(items: T[]) => items[Math.floor(random() * items.length)] as T;
  const [piece, other, choice] = [any(pieces), any(pieces), random()];
  const side = random() < 0.5 ? -1 : 1;
  if (choice < 0.18)
    return [
      [piece, other.x, other.row],
      [other, piece.x, piece.row],
    ];
  if (choice < 0.36) return [[piece, other.x + side * ((piece.width + other.width) / 2 + gap), other.row]];
  if (choice < 0.56) {
    const { from, to } = any(piece.lines);
    const [x, row] = from === piece ? [to.x, to.row - 1] : [from.x, from.row + 1];
    return [[piece, x + (random() < 0.5 ? 0 : side * random() * 260), random() < 0.6 ? row : piece.row]];
  }
  const cluster = new Set([piece]);
  for (let reach = choice < 0.72 ? 1 + random() * 6 : 0; reach > 0; reach--) {
    const { from, to } = any(any([...cluster]).lines);
    cluster.add(from).add(to);
  }
  const [dx, rows] = [side * random() * (16 + heat * 2.5), random() < 0.3 ? any([-1, 1]) : 0];
  return [...cluster].map((each) => [each, each.x + dx, each.row + rows]);
}

function cool(board: Board, gap: number, steps: number, random: () => number) {
  for (let step = 0; step < steps; step++) {
    const heat = HEAT.first * (HEAT.last / HEAT.first) ** (step / steps);
    const moves = propose(board, gap, heat, random);
    const undo = moves.map(([piece]): Move => [piece, piece.x, piece.row]);
    let rise = 0;
    for (const [piece, x, row] of moves) rise += board.move(piece, x, row);
    if (rise > -heat * Math.log(random())) for (const [piece, x, row] of undo) board.put(piece, x, row);
  }
}

/** Every body must have a spring. Boxes in one row may still overlap a little. */
export function anneal(bodies: Body[], springs: Spring[], room: Room): Seat[] {
  const moves = Math.min(MAX_MOVES, bodies.length * MOVES_PER_BOX);
  let best = { cost: Infinity, seats: [] as Seat[] };
  for (let run = 1; run <= Math.min(MAX_RUNS, MAX_MOVES / moves); run++) {
    const random = randomFrom(run * 7919);
    const board = new Board(bodies, springs, room, random);
    cool(board, room.gap, moves, random);
    const cost = board.pieces.reduce((sum, piece) => sum + board.costOf(piece), 0);
    if (cost < best.cost) best = { cost, seats: board.pieces };
  }
  return best.seats;
}
