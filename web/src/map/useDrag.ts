import { type PointerEvent, useRef } from "react";
import { drag, drop } from "../state/drawing";

const SLOP_PX = 4;

/** Handlers that drag a box, once the pointer has moved enough to mean it. */
export function useDrag(id: string) {
  const grip = useRef<{ x: number; y: number; hasMoved: boolean } | null>(null);
  const wasDragged = useRef(false);

  function release() {
    wasDragged.current = grip.current?.hasMoved ?? false;
    if (wasDragged.current) drop();
    grip.current = null;
  }

  return {
    onPointerDown(event: PointerEvent<SVGGraphicsElement>) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      grip.current = { x: event.clientX, y: event.clientY, hasMoved: false };
    },
    onPointerMove(event: PointerEvent<SVGGraphicsElement>) {
      if (!grip.current) return;
      const [dx, dy] = [event.clientX - grip.current.x, event.clientY - grip.current.y];
      if (!grip.current.hasMoved && Math.hypot(dx, dy) < SLOP_PX) return;
      const scale = event.currentTarget.getScreenCTM()?.a ?? 1;
      grip.current = { x: event.clientX, y: event.clientY, hasMoved: true };
      drag(id, dx / scale, dy / scale);
    },
    onLostPointerCapture: release,
    onClick: (event: { stopPropagation(): void }) => wasDragged.current && event.stopPropagation(),
  };
}
