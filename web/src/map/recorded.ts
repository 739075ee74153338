export type { RecordedKind } from "../notation/recorded";
