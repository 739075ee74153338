// Small controls that every part of the page shares.

import type { LucideIcon } from "lucide-react";
import { type ButtonHTMLAttributes, type ReactNode, useId } from "react";
import type { Kind, NodeLabel } from "../api/types";
import { SHAPES } from "../notation/shapes";
import { reveal } from "../state/actions";

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon: LucideIcon;
  label: string;
  showsLabel?: boolean;
}

export function Button({ icon: Icon, label, showsLabel, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className="button" aria-label={showsLabel ? undefined : label} title={label} {...rest}>
      <Icon size={16} aria-hidden />
      {showsLabel && label}
      {children}
    </button>
  );
}

export function Menu({ children, badge, ...button }: ButtonProps & { children: ReactNode; badge?: ReactNode }) {
  const id = useId();
  return (
    <>
      <Button {...button} popoverTarget={id}>
        {badge}
      </Button>
      <div id={id} className="menu" popover="auto">
        {children}
      </div>
    </>
  );
}

export function Check({
  label,
  checked,
  onChange,
}: {
  label: ReactNode;
  checked: boolean;
  onChange(on: boolean): void;
}) {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      <span>{label}</span>
    </label>
  );
}

export function Section({ title, count, children }: { title: string; count?: number | string; children: ReactNode }) {
  return (
    <section className="section">
      <h3>
        {title} {count !== undefined && <span className="muted">{count.toLocaleString("en")}</span>}
      </h3>
      {children}
    </section>
  );
}

export function KindIcon({ kind }: { kind: Kind }) {
  const Icon = SHAPES[kind].icon;
  return <Icon className="kind-icon" size={15} aria-hidden />;
}

/** A line of a list that leads to a node's box. */
export function NodeRow({ node, note }: { node: NodeLabel; note?: ReactNode }) {
  return (
    <button type="button" className="row" title={node.path ?? node.name} onClick={() => reveal(node.id)}>
      <KindIcon kind={node.kind} />
      <span className="row-name">{node.name}</span>
      <span className="row-path">{node.path !== node.name && node.path}</span>
      {note && <span className="row-note">{note}</span>}
    </button>
  );
}

export const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const clock = (seconds: number) => new Date(seconds * 1000).toLocaleTimeString([], { hour12: false });
