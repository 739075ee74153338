// Mirrors graphlin/model/decision.py and the classifier's part of the daemon's status.

import type { Status } from "../../api/types";

export interface Pick {
  option: string;
  probability: number;
  confidence: number;
}

export interface Ruling {
  entity: string;
  target: string | null;
  result: string;
  reasons: string[];
  finding: {
    relevance: number;
    route: { domain: Pick | null; fallback: string | null };
    role: Pick | null;
    target: Pick | null;
    support: Record<string, number>;
    missing_context: number | null;
  };
}

export interface Decision {
  path: string;
  result: string;
  stale: boolean;
  owner: string | null;
  caller: string | null;
  line: number | null;
  rulings: Ruling[];
  signals: Record<string, number> | null;
  sensitivity: number | null;
  activity: Pick | null;
  model: string;
  at: number;
}

export interface ClassifierStatus {
  state: string;
  message: string | null;
  url?: string;
  model?: string;
  queued?: number;
  records?: number;
  requests?: number;
  input_tokens?: number;
  output_tokens?: number;
  cached?: number;
  late?: number;
  dropped?: number;
  left_out?: number;
  failures?: Record<string, number>;
}

export const classifierOf = (status: Status | null) =>
  (status as (Status & { classifier?: ClassifierStatus }) | null)?.classifier;
