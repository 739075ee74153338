// Chooses a row and a place for each box by simulated annealing. The same input always gives the same result.

import { Board, type Body, type Move, type Room, type Slot, type Spring } from "./board";

const HEAT = { first: 100, last: 4 };
const MOVES_PER_BOX = 350;
const MAX_RUNS = 10;
const POLISH_STEPS = [32, 16, 16, 8, 8, 8, 4, 4, 2, 2, 1, 1];

function randomFrom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Picks a random move: a swap, a hop beside or in line with another box, or a nudge to a box or a cluster. */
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
    for (const [piece, x, row] of moves.length < 3 ? moves.flatMap(([each]) => board.elbowRoom(each)) : []) {
      undo.unshift([piece, piece.x, piece.row]);
      rise += board.move(piece, x, row);
    }
    if (rise > -heat * Math.log(random())) for (const [piece, x, row] of undo) board.put(piece, x, row);
  }
}

/** Takes out the jitter that cooling leaves, so that what can be centred or plumb is. */
function polish(board: Board) {
  for (const step of POLISH_STEPS) {
    for (const piece of board.pieces) {
      const plumb = piece.lines.map(({ from, to }) => (from === piece ? to : from).x);
      for (const wanted of [piece.x - step, piece.x + step, ...plumb]) {
        const { x, row } = piece;
        if (board.move(piece, wanted, row) >= 0) board.put(piece, x, row);
      }
    }
  }
}

/** Finds a low-cost slot for each box. Every box must have an arrow; those in one row may still overlap a little. */
export function anneal(bodies: Body[], springs: Spring[], room: Room, budget: number): Slot[] {
  const moves = Math.min(budget, bodies.length * MOVES_PER_BOX);
  let best = { cost: Infinity, slots: [] as Slot[] };
  for (let run = 1; run <= Math.min(MAX_RUNS, budget / moves); run++) {
    const random = randomFrom(run * 7919);
    const board = new Board(bodies, springs, room, random);
    cool(board, room.gap, moves, random);
    polish(board);
    const cost = board.pieces.reduce((sum, piece) => sum + board.costOf(piece), 0);
    if (cost < best.cost) best = { cost, slots: board.pieces };
  }
  const mean = (axis: keyof Slot) => best.slots.reduce((sum, slot) => sum + slot[axis], 0) / bodies.length;
  const middle = { x: mean("x"), row: mean("row") };
  // Of two mirror images, the one that starts at the top left reads better.
  const lean = best.slots.reduce((sum, { x, row }) => sum + (x - middle.x) * (middle.row - row), 0);
  return best.slots.map(({ x, row }) => ({ x: lean > 0 ? -x : x, row }));
}
