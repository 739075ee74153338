// The buttons with which a person forgets a fact, or confirms a stale one. Each asks first.

import { Check, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { post } from "../../api/daemon";
import type { Confirmation, ListedFact } from "../../api/types";
import { EvidenceList } from "../../chrome/inspector/EvidenceList";
import { report } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button } from "../../ui/controls";
import { reloadFacts } from "./state";

type Action = "confirm" | "forget";

export function Upkeep({ fact, children }: { fact: ListedFact; children: ReactNode }) {
  const [asked, setAsked] = useState<Action | null>(null);
  const opener = (action: Action) => ({
    "aria-expanded": asked === action,
    onClick: () => setAsked(asked === action ? null : action),
  });
  const answers = (action: Action, label: string | null) => (
    <div className="actions">
      {label && (
        <button
          type="button"
          className={action === "forget" ? "button alarm" : "button"}
          onClick={() => {
            setAsked(null);
            post(`/api/act/${action}`, { ids: [fact.id] }).then(reloadFacts, report);
          }}
        >
          {label}
        </button>
      )}
      <button type="button" className="button" onClick={() => setAsked(null)}>
        Cancel
      </button>
    </div>
  );
  return (
    <>
      <div className="fact-foot">
        {children}
        {fact.stale && <Button icon={Check} label="Confirm…" showsLabel {...opener("confirm")} />}
        <Button icon={Trash2} label="Forget…" {...opener("forget")} />
      </div>
      {asked === "forget" && (
        <div className="confirm">
          <p>This removes the fact, and any relationship that names it, from every branch and worktree.</p>
          {answers("forget", "Forget")}
        </div>
      )}
      {asked === "confirm" && fact.stale && <Today id={fact.id} answers={(label) => answers("confirm", label)} />}
    </>
  );
}

/** The lines that a stale fact would rest on, or why it cannot be confirmed. */
function Today({ id, answers }: { id: string; answers(label: string | null): ReactNode }) {
  const found = useAnswer("today's lines", id, () =>
    post<Confirmation[]>("/api/act/confirm", { ids: [id], dry_run: true }).then(
      ([confirmation]) => confirmation,
      (error: Error) => error.message,
    ),
  );
  if (!found) return null;
  const isRefused = typeof found === "string";
  return (
    <div className="confirm">
      {isRefused ? (
        <p>{found}</p>
      ) : (
        <>
          {found.absent_members.length > 0 && <p>Does it still hold without {found.absent_members.join(", ")}?</p>}
          {found.evidence.length > 0 && <p>Does it still hold on these lines?</p>}
          <EvidenceList evidence={found.evidence} />
        </>
      )}
      {answers(isRefused ? null : "It still holds")}
    </div>
  );
}
