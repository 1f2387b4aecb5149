import type { Problem } from '../../formats/problem.ts';
import type { FlowDocument, FlowStep } from '../../protocol/flow.ts';
import type { Graph } from '../../protocol/graph.ts';

export interface FlowOptions {
  /** The one folder to look in, from the project's. Default: `FLOW_DIR`, else both `Flow/` and `definitions/`. */
  dir?: string;
}

export interface FlowStartOptions extends FlowOptions {
  /** Takes the place of `{#prompt#}`. */
  input?: string;
}

export interface FlowSubmitOptions {
  /** The `step_token` of the step that is being answered. With it, a submit that is sent twice counts once. */
  token?: string;
}

interface Findings {
  /** One of `problems` is an error. */
  broken: boolean;
  problems: Problem[];
  /** Each cycle is the ids of the components along it, such as `[1, 2]` for 1 -> 2 -> 1. */
  cycles: number[][];
}

export interface FlowInfo extends Findings {
  name: string;
  /** An absolute path. */
  file: string;
  /** The components are in id order. Those that cannot be read are left out, and `problems` tells of them. */
  document: FlowDocument;
  dialogs: number;
  logics: number;
  /** Such as `Plan -> ?Lint clean? -> Goal`. */
  outline: string;
}

export interface FlowCheck extends Findings {
  /** Null if the Flow cannot run at all. */
  graph: Graph | null;
}

export interface FlowSession {
  /** The id of its run. */
  session_id: string;
  step: FlowStep;
  /** Only from `submit`: its token was not that of the waiting step, so it changed nothing. */
  ignored?: true;
}

export interface StartedFlow extends FlowSession {
  workflow: string;
  /** Its cycles, and the mistakes that it runs in spite of. */
  warnings: string[];
}

export interface OpenFlowSession extends FlowSession {
  workflow: string;
  /** When the session came to this step. */
  since: string;
}
