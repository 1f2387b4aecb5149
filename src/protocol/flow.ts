export const FLOW_SUFFIX = '.Flow.json';
/** Stands for the run's input in a prompt. */
export const FLOW_PLACEHOLDER = '{#prompt#}';
export const FLOW_MODES = ['Plan', 'Build', 'Goal'] as const;
export type FlowMode = (typeof FLOW_MODES)[number];

/** A `*.Flow.json` file, with its defaults filled in. The file's name is the Flow's; `name` only repeats it. */
export type FlowDocument = { name: string; components: FlowComponent[] };
export type FlowComponent = DialogComponent | LogicComponent;
/** `mode` is a `FlowMode` in a valid Flow. */
export type DialogComponent = { type: 'dialog'; id: number; mode: string; prompt: string };
export type LogicComponent = { type: 'logic'; id: number; prompt: string; goto_true: number; goto_false: number };

/** How well a text names a Flow. `score` is from 0 to 1: 1 is EXACT, and below 0.5 is WEAK. */
export interface FlowMatch {
  name: string;
  score: number;
  label: 'EXACT' | 'FUZZY' | 'WEAK';
}

/** Where a session stands. The field names are those of Flow's own MCP server. */
export type FlowStep = DialogStep | LogicStep | BranchStep | CompleteStep | ErrorStep;

interface Shown {
  chat_header: string;
  display_title: string;
  requires_conversation: true;
}

interface Waiting extends Shown {
  workflow: string;
  component_id: number;
  /** Names this one visit. A submit that gives it does nothing unless the step still waits. */
  step_token: string;
}

interface Question extends Waiting {
  id: number;
  /** `prompt` and `rendered_prompt` both have the input filled in. */
  prompt: string;
  rendered_prompt: string;
}

/** Takes a `response`. */
export interface DialogStep extends Question {
  type: 'dialog';
  component_type: 'dialog';
  mode: string;
  execution_hint: string;
}

/** Takes a `condition`. */
export interface LogicStep extends Question {
  type: 'logic';
  component_type: 'logic';
  goto_true: number;
  goto_false: number;
  evaluation_hint: string;
  /** This step is the check that follows the Goal `source_component_id`. */
  synthetic: boolean;
  source_component_id?: number;
}

/** Follows every answered logic step. It takes one more submit of either kind, whose value is discarded. */
export interface BranchStep extends Waiting {
  type: 'branch';
  component_type: 'logic';
  condition: boolean;
  branch: 'true' | 'false';
  target: number;
  message: string;
}

export interface CompleteStep extends Shown {
  type: 'complete';
  component_type: 'complete';
  workflow: string;
  message: string;
}

/** The run failed or was stopped. */
export interface ErrorStep extends Shown {
  type: 'error';
  message: string;
}

export type FlowAnswer = { response: string } | { condition: boolean };

/** What a Flow's plan puts on an inbox item as `details`: all that its step needs besides the item's own fields. */
export type FlowDetails =
  | { flowStep: 'dialog'; id: number; mode: string }
  | { flowStep: 'logic'; id: number; goto_true: number; goto_false: number; goal?: number }
  | { flowStep: 'branch'; id: number; condition: boolean; target: number };

/** What whoever answers is asked to do, by a dialog's mode. */
const EXECUTION_HINTS: Record<FlowMode, string> = {
  Plan: 'Look into this and work out a plan, without changing anything. Respond with the plan.',
  Build: 'Carry this out in the workspace. Respond with what you did.',
  Goal: 'Work until this goal is met, and respond with what you did. A check follows, and sends you back if it fails.',
};
export const EVALUATION_HINT =
  'Judge this against the workspace as it is now, not from memory: read the files or run the checks. Answer true or false.';

export const executionHint = (mode: string) => EXECUTION_HINTS[FLOW_MODES.find((known) => known === mode) ?? 'Build'];

/** How often a run may enter one component. */
export const MOST_VISITS = 300;

/** `1 -> 2 -> 1` */
export const cycleText = (cycle: number[]) => [...cycle, cycle[0]].join(' -> ');

/** The config key with which a run shows each `branch` step, and waits there. */
export const BRANCH_STEPS = 'branchSteps';
