// Written by web/generate_types.py from the daemon's Python classes. Change those, then run `make types`.
// biome-ignore-all format: the generator lays this file out

/** graphlin.model.activity */
export interface Activity {
  agents: Agent[];
  turns: Turn[];
  calls: ToolCall[];
  unknown_events: number;
  dropped_events: number;
  trimmed_calls: number;
}

/** graphlin.model.activity */
export interface Agent {
  id: string;
  host: string;
  session: string;
  label: string;
  parent: string | null;
  started_at: number;
  ended_at: number | null;
  base_revision: number;
}

/** graphlin.workspace.positions */
export interface Arrangement {
  home: Record<string, Spot>;
  opened?: OpenedArrangement | null;
}

/** graphlin.core.views.scene */
export interface Arrow {
  id: string;
  source: string;
  target: string;
  label: string;
  count: number;
  relations: Partial<Record<Relation, number>>;
  basis: Basis;
  stale: boolean;
  tentative: boolean;
  edges: string[];
  between_parts: boolean;
  strong: boolean;
  is_sum: boolean;
  change: Change | null;
}

/** graphlin.model.task */
export interface Author {
  name: string;
  session: string | null;
}

/** graphlin.model.graph */
export type Basis =
  | "parsed"
  | "configured"
  | "person"
  | "classified"
  | "agent";

/** graphlin.core.views.scene */
export interface Box {
  id: string;
  node: string | null;
  kind: Kind | "more";
  name: string;
  summary: string;
  parent: string | null;
  path: string | null;
  details: Record<string, string>;
  basis: Basis;
  stale: boolean;
  tentative: boolean;
  expandable: boolean;
  open: boolean;
  outside: boolean;
  change: Change | null;
  changes_inside: Partial<Record<Change, number>>;
}

/** graphlin.core.views.tree */
export interface BoxPath {
  boxes: string[];
  is_exact: boolean;
}

/** graphlin.core.views.scene */
export interface Breadcrumb {
  id: string;
  name: string;
}

/** graphlin.model.activity */
export type CallOutcome =
  | "pending"
  | "succeeded"
  | "failed"
  | "denied"
  | "interrupted"
  | "unresolved";

/** graphlin.model.activity */
export type Category =
  | "read"
  | "edit"
  | "search"
  | "shell"
  | "other";

/** graphlin.core.compare.diff */
export type Change =
  | "added"
  | "removed"
  | "modified"
  | "unchanged";

/** graphlin.workspace.viewing */
export interface ChangeList {
  nodes: Partial<Record<Change, number>>;
  edges: Partial<Record<Change, number>>;
  listed: ListedChange[];
}

/** graphlin.core.answers.tasks */
export interface CheckOutput {
  check: string;
  status: number | null;
  changed: string[];
  output: string[];
}

/** graphlin.model.task */
export interface CheckRun {
  check: string;
  command: string;
  at: number;
  seconds: number;
  status: number | null;
  worktree: string | null;
}

/** graphlin.core.govern.checks */
export type CheckStatus =
  | "passed"
  | "failed"
  | "void"
  | "not run"
  | "removed from graphlin.toml";

/** graphlin.core.answers.tasks */
export interface CheckSummary {
  name: string;
  command: string;
  is_redacted: boolean;
  digest: string;
  allowed: boolean;
}

/** graphlin.model.graph */
export type Classification =
  | "accepted"
  | "tentative";

/** graphlin.core.answers.status */
export interface ClassifierStatus {
  state: string;
  message: string | null;
}

/** graphlin.model.recorded */
export type Confidence =
  | "proven"
  | "high"
  | "medium"
  | "low"
  | "speculative";

/** graphlin.workspace.usecases.facts */
export interface Confirmation {
  id: string;
  evidence: Evidence[];
  excerpts: Excerpt[];
  absent_members: string[];
}

/** graphlin.model.coverage */
export interface Coverage {
  files: number;
  skipped: Record<string, number>;
  unparsed: Record<string, number>;
  damaged: number;
  unavailable: number;
  unresolved_imports: number;
  unresolved_calls: number;
  limited: Record<string, number>;
}

/** graphlin.workspace.usecases.summary */
export interface CoverageReport {
  summary: Coverage;
  files: Record<string, FileGaps>;
  unavailable: string[];
}

/** graphlin.core.answers.status */
export interface DaemonStatus {
  revision: number;
  nodes: number;
  edges: number;
  coverage: Coverage;
  policy: Policy;
  entry_points: Record<string, number>;
  project: string;
  root: string;
  version: string;
  pid: number;
  instance: string;
  idle: boolean;
  first_scan: boolean;
  gone: boolean;
  progress: ScanProgress | null;
  problem: string | null;
  watching: boolean;
  watch_problem: string | null;
  stream_overflows: number;
  classifier: ClassifierStatus | RunningClassifierStatus;
  demo: DemoCaption | null;
  config_faults: string[];
  verifying: string[];
}

/** graphlin.core.answers.judgements */
export interface DecisionList {
  count: number;
  decisions: ListedDecision[];
}

/** graphlin.model.decision */
export type DecisionResult =
  | "accepted"
  | "tentative"
  | "omitted"
  | "irrelevant"
  | "withheld";

/** graphlin.core.answers.status */
export interface DemoCaption {
  caption: string;
  step: number;
  steps: number;
}

/** graphlin.workspace.viewing */
export interface DependentList {
  listed: ListedDependent[];
  is_complete: boolean;
  possible_uses: PossibleUses;
}

/** graphlin.model.decision */
export interface DomainRoute {
  domain: Pick | null;
  fallback: string | null;
}

/** graphlin.model.graph */
export interface Edge {
  id: string;
  source: string;
  target: string;
  relation: Relation;
  evidence: Evidence[];
  validity: Validity;
  classification: Classification;
  member_of: string[];
  details: Record<string, string>;
}

/** graphlin.model.graph */
export interface Evidence {
  path: string;
  start_line: number | null;
  end_line: number | null;
  hash: string | null;
  basis: Basis;
}

/** graphlin.workspace.excerpts */
export interface Excerpt {
  state: ExcerptState;
  path: string;
  start_line: number | null;
  end_line: number | null;
  first_line: number | null;
  lines: string[];
}

/** graphlin.workspace.excerpts */
export type ExcerptState =
  | "current"
  | "moved"
  | "kept"
  | "changed"
  | "missing"
  | "hidden";

/** graphlin.model.task */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
}

/** graphlin.model.coverage */
export interface FileGaps {
  skipped: string | null;
  unparsed: string | null;
  damaged_lines: number[];
  unresolved_imports: string[];
  unresolved_calls: Record<string, number>;
  limits: string[];
  unresolved_callers: Record<string, string[]>;
}

/** graphlin.workspace.usecases.summary */
export interface History {
  oldest: number;
  revision: number;
  revisions: RevisionRecord[];
}

/** graphlin.workspace.offline_page */
export interface HomePositions {
  home: Record<string, Spot>;
}

/** graphlin.core.views.inspection */
export interface InspectedEdge {
  edge: Edge;
  source: NodeLabel;
  target: NodeLabel;
  evidence_count: number;
}

/** graphlin.core.views.inspection */
export interface Inspection {
  node: Node;
  evidence_count: number;
  incoming: InspectedEdge[];
  incoming_count: number;
  outgoing: InspectedEdge[];
  outgoing_count: number;
}

/** graphlin.model.decision */
export interface JevFinding {
  relevance: number;
  route: DomainRoute;
  role: Pick | null;
  target: Pick | null;
  support: Partial<Record<Relation, number>>;
  missing_context: number | null;
}

/** graphlin.model.task */
export interface JournalEntry {
  at: number;
  move: Move;
  stage: TaskStage;
  by: Author;
  note: string;
}

/** graphlin.model.graph */
export type Kind =
  | "service"
  | "datastore"
  | "queue"
  | "client"
  | "external"
  | "folder"
  | "module"
  | "class"
  | "function"
  | "constant"
  | "package"
  | "route"
  | "page"
  | "job"
  | "command"
  | "table"
  | "topic"
  | "boundary"
  | "capability"
  | "actor"
  | "entity"
  | "transition"
  | "dependency"
  | "side_effect"
  | "async_process"
  | "invariant"
  | "failure_point"
  | "note"
  | "flow"
  | "perspective";

/** graphlin.workspace.viewing */
export interface ListedChange {
  change: Change;
  node: NodeLabel;
}

/** graphlin.core.answers.judgements */
export interface ListedDecision {
  path: string;
  result: DecisionResult;
  owner: string | null;
  caller: string | null;
  line: number | null;
  rulings: ListedRuling[];
  signals: PrioritySignals | null;
  sensitivity: number | null;
  activity: Pick | null;
  model: string;
  at: number;
  stale: boolean;
}

/** graphlin.workspace.viewing */
export interface ListedDependent {
  node: NodeLabel;
  distance: number;
}

/** graphlin.core.recorded.listing */
export interface ListedFact {
  id: string;
  kind: Kind | "relationship";
  title: string;
  description: string;
  confidence: Confidence;
  provenance: string;
  recorded_by: string;
  stale: string | null;
  evidence: Evidence[];
  about: string[];
  steps: ListedStep[];
}

/** graphlin.core.answers.judgements */
export interface ListedRuling {
  entity: string;
  finding: JevFinding;
  result: DecisionResult;
  reasons: string[];
  target: string | null;
  library: string | null;
}

/** graphlin.core.recorded.listing */
export interface ListedStep {
  node: string;
  name: string;
  label: string;
  is_gone: boolean;
}

/** graphlin.core.answers.worktrees */
export interface ListedWorktree {
  key: string;
  name: string;
  root: string;
  branch: string | null;
  current: boolean;
  running: boolean;
  agents: PresentAgent[];
  problem: string | null;
}

/** graphlin.model.task */
export type Move =
  | "open"
  | "patch"
  | "clash"
  | "verify"
  | "void"
  | "submit"
  | "approve"
  | "reject";

/** graphlin.model.graph */
export interface Node {
  id: string;
  kind: Kind;
  name: string;
  parent: string | null;
  path: string | null;
  evidence: Evidence[];
  validity: Validity;
  classification: Classification;
  member_of: string[];
  details: Record<string, string>;
}

/** graphlin.core.views.inspection */
export interface NodeLabel {
  id: string;
  kind: Kind;
  name: string;
  path: string | null;
}

/** graphlin.workspace.positions */
export interface OpenedArrangement {
  signature: string;
  spots: Record<string, Spot>;
}

/** graphlin.workspace.offline_page */
export interface PageData {
  project: string;
  scenes: Record<string, Record<string, Scene>>;
  nodes: Record<string, Inspection>;
  edges: Record<string, InspectedEdge>;
  excerpts: Record<string, Excerpt>;
  arrangements: Record<string, HomePositions>;
  licenses: string;
}

/** graphlin.model.task */
export interface PatchReceipt {
  id: string;
  at: number;
  by: Author;
  files: FileChange[];
}

/** graphlin.core.answers.tasks */
export interface PendingChecks {
  task: string;
  checks: string[];
  behind: string | null;
}

/** graphlin.model.decision */
export interface Pick {
  option: string;
  probability: number;
  confidence: number;
}

/** graphlin.workspace.viewing */
export interface PlacedViolation {
  violation: Violation;
  on: string[];
}

/** graphlin.model.policy */
export interface Policy {
  read_source: boolean;
  display_evidence: boolean;
  persist_evidence: boolean;
  send_source: boolean;
}

/** graphlin.core.queries.results */
export interface PossibleUses {
  hints: string[];
  text_matches: TextMatch[];
  text_match_count: number;
  searched_files: number;
  gaps: string[];
}

/** graphlin.core.answers.worktrees */
export interface PresentAgent {
  label: string;
  working: boolean;
}

/** graphlin.model.decision */
export interface PrioritySignals {
  relevance: number;
  novelty: number;
  completeness: number;
  priority: number;
}

/** graphlin.model.graph */
export type Relation =
  | "calls"
  | "reads"
  | "writes"
  | "publishes"
  | "consumes"
  | "depends_on"
  | "extends"
  | "contains"
  | "triggers"
  | "guards"
  | "exposes"
  | "enters_at"
  | "uses"
  | "describes"
  | "visits";

/** graphlin.store.journal */
export interface RevisionRecord {
  revision: number;
  at: number;
  operations: number;
}

/** graphlin.core.answers.status */
export interface RunningClassifierStatus {
  state: string;
  message: string | null;
  url: string;
  model: string;
  queued: number;
  records: number;
  requests: number;
  input_tokens: number;
  output_tokens: number;
  judged: number;
  cached: number;
  late: number;
  dropped: number;
  left_out: number;
  failures: Record<string, number>;
  sweep: SweepProgress | null;
}

/** graphlin.core.answers.status */
export interface ScanProgress {
  stage: string;
  done: number;
  total: number;
}

/** graphlin.core.views.scene */
export interface Scene {
  revision: number;
  focus: Breadcrumb[];
  boxes: Box[];
  arrows: Arrow[];
  is_library: boolean;
  neighbours_left_out: number;
}

/** graphlin.core.govern.rules */
export type Severity =
  | "error"
  | "warning"
  | "off";

/** graphlin.workspace.viewing */
export interface Since {
  revision?: number;
  ref?: string | null;
}

/** graphlin.workspace.positions */
export interface Spot {
  x: number;
  y: number;
  pinned?: boolean;
  away?: boolean;
}

/** graphlin.core.answers.status */
export interface SweepProgress {
  budget: number;
  files: number;
  done: number;
  tokens: number;
  unanswered: number;
  left_out: number;
  problem: string | null;
  stopped: string | null;
}

/** graphlin.core.answers.tasks */
export interface TaskList {
  tasks: TaskSummary[];
  earlier: number;
  checks: CheckSummary[];
}

/** graphlin.core.answers.tasks */
export interface TaskOutcome {
  task?: TaskSummary | null;
  ran?: CheckOutput[] | null;
  pending?: PendingChecks | null;
  receipt?: PatchReceipt | null;
  token?: string | null;
  changed?: string[] | null;
}

/** graphlin.model.task */
export type TaskStage =
  | "intent"
  | "patching"
  | "verifying"
  | "ready_for_review"
  | "converged"
  | "rejected";

/** graphlin.core.answers.tasks */
export interface TaskSummary {
  id: string;
  title: string;
  stage: TaskStage;
  open: boolean;
  roadmap_item: string | null;
  agents: string[];
  files: string[];
  checks: Record<string, CheckStatus>;
  verified: boolean;
  clashes: string[];
  moves: Move[];
  receipts: PatchReceipt[];
  runs: CheckRun[];
  journal: JournalEntry[];
}

/** graphlin.core.queries.results */
export interface TextMatch {
  path: string;
  line: number;
  text: string | null;
  remark: string;
  within: string | null;
}

/** graphlin.model.activity */
export interface ToolCall {
  id: string;
  host: string;
  session: string;
  agent: string;
  turn: string | null;
  tool: string;
  category: Category;
  paths: string[];
  outcome: CallOutcome;
  started_at: number;
  ended_at: number | null;
  base_revision: number;
  revisions: number[];
}

/** graphlin.model.activity */
export interface Turn {
  id: string;
  agent: string;
  started_at: number;
  ended_at: number | null;
  base_revision: number;
}

/** graphlin.model.graph */
export type Validity =
  | "current"
  | "stale";

/** graphlin.core.views.scene */
export interface ViewFilter {
  files: boolean;
  tests: boolean;
  packages: boolean;
  tentative: boolean;
  development: boolean;
  hidden_relations: Relation[];
  perspective: string;
}

/** graphlin.workspace.viewing */
export interface ViewRequest {
  viewpoint: Viewpoint;
  revision: number | null;
  baseline: Since | null;
  ids: string[];
  text: string;
}

/** graphlin.core.views.scene */
export interface Viewpoint {
  lens: ViewFilter;
  focus: string[];
  expanded: string[] | null;
}

/** graphlin.core.govern.violations */
export interface Violation {
  rule: string;
  severity: Severity;
  message: string;
  reason: string;
  subject: string;
  evidence: Evidence[];
  new: boolean;
}

/** graphlin.workspace.viewing */
export interface ViolationList {
  count: number;
  placed: PlacedViolation[];
  problem: string | null;
  notes: string[];
}
