import type { Conversation } from '../../protocol/agent.ts';
import type { QuestionFiles } from '../../protocol/question-files.ts';
import type { Entry, Scope } from './scope.ts';
import type { Settings } from './settings.ts';

/** All that Raymond knows of an agent. It is plain JSON, which each state takes from the one before. */
export interface Agent extends ReturnPoint {
  id: string;
  run: Run;
  stack: ReturnPoint[];
  /** `input`, `attributes` and `askId` last for one state. */
  input: string | null;
  attributes: Record<string, string>;
  askId: string | null;
  /** `failures` and `badOutputs` count those in a row at this state. */
  failures: number;
  badOutputs: number;
  /** What was wrong with the last bad output. */
  complaint: string | null;
  /** The counters that number the agent's workers, task folders and questions. `workers` has one for each short name. */
  counts: { forks: number; tasks: number; asks: number; workers: Record<string, number> };
}

/** What a call saves, and its result restores. */
export interface ReturnPoint {
  scope: string;
  state: string;
  conversation: Conversation | null;
  /** The conversation is still the caller's, so the next prompt must branch from it. */
  borrowed: boolean;
  cwd: string;
  taskFolder: string;
  /** How many workflow calls it is inside. */
  depth: number;
}

export interface Run {
  workflowId: string;
  launchFolder: string;
  /** An absolute path, with `{{workflow_id}}` and `{{agent_id}}` in it. */
  taskPattern: string;
}

/** What an agent does next. The plan carries it out. A pause or a sleep holds only in the run that it names. */
export type Move = (
  | { kind: 'enter'; agent: Agent; workers?: Move[] }
  | { kind: 'pause'; agent: Agent; runId: string; reason: string }
  | { kind: 'sleep'; agent: Agent; runId: string; ms: number }
  | { kind: 'ask'; agent: Agent; question: Question }
  | { kind: 'end'; result: string }
) & {
  /** This move replaces the one that the model chose, so a retry must ask the model again. */
  overBudget?: true;
};

export interface Question {
  id: string;
  text: string;
  next: string;
  timeoutMs: number | null;
  timeoutNext: string | null;
  files: QuestionFiles | null;
}

/** What the rules need from outside while an agent is at a state. */
export interface StateContext {
  scope: Scope;
  settings: Settings;
  /** Finds the workflow that a tag names from this scope. @throws Fault */
  locate(target: string): Promise<Entry>;
  /** Follows the links in a path, as far as it exists. */
  realPath(path: string): string;
  /** Prints a line on the run's console. */
  say(line: string): void;
}

export const MAIN_AGENT = 'main';

const PASSING = { input: null, attributes: {}, askId: null, failures: 0, badOutputs: 0, complaint: null };

export function newAgent(id: string, run: Run, place: Pick<Agent, 'scope' | 'state'> & Partial<Agent>): Agent {
  return {
    id,
    run,
    conversation: null,
    borrowed: false,
    cwd: run.launchFolder,
    taskFolder: taskFolderOf(run, id),
    depth: 0,
    stack: [],
    counts: { forks: 0, tasks: 0, asks: 0, workers: {} },
    ...PASSING,
    ...place,
  };
}

/** The agent at its next state, without what lasted only for this one. */
export function moved(agent: Agent, changes: Pick<Agent, 'state'> & Partial<Agent>): Agent {
  return { ...agent, ...PASSING, ...changes };
}

/** Once a person lets it go on, the agent runs its state again with a clean slate. */
export function pause(agent: Agent, reason: string, { say, settings }: Pick<StateContext, 'say' | 'settings'>): Move {
  say(`[${agent.id}] Agent paused (${reason})`);
  const cleared = { ...agent, failures: 0, badOutputs: 0, complaint: null };
  return { kind: 'pause', agent: cleared, runId: settings.runId, reason };
}

export function taskFolderOf({ taskPattern, workflowId }: Run, name: string): string {
  return fill(taskPattern, { workflow_id: workflowId, agent_id: name });
}

/** Replaces the placeholders that are bound at the agent's state. */
export function expand(text: string, { id, run, taskFolder, input, askId, attributes }: Agent): string {
  return fill(text, {
    ...attributes,
    ...(input !== null && { input, result: input }),
    ...(askId !== null && { ask_id: askId, input_id: askId }),
    workflow_id: run.workflowId,
    agent_id: id,
    task_folder: taskFolder,
  });
}

/** Fills in `{{name}}` in one pass, so that a value which looks like a placeholder stays as it is. */
function fill(text: string, values: Record<string, string>): string {
  return text.replace(/\{\{(\w+)\}\}/g, (written, name: string) =>
    Object.hasOwn(values, name) ? String(values[name]) : written,
  );
}
