import type { ValueMap } from '../../protocol/value.ts';
import { didYouMean, quote } from '../wording.ts';
import { Fault } from './fault.ts';

/** A flat set of states: a folder, a zip archive or a YAML file. */
export interface Scope {
  kind: 'folder' | 'zip' | 'yaml';
  /** An absolute path. */
  location: string;
  /** Where an archive was downloaded from. */
  url?: string;
  /** The file names of its states, for every platform. A YAML file's states have the names that they would as files. */
  states: string[];
  /** @throws Fault if the state, or its frontmatter, cannot be read. */
  read(state: string): State;
  /** The keys of its manifest, if it has one. @throws Fault */
  manifest(): ValueMap | undefined;
  placeOf(state: string): { file: string; line: number };
  /** Keys of a YAML workflow that mean nothing, by state; those at the top have none. */
  strayKeys: { state?: string; key: string }[];
}

export interface State {
  /** A script, or a prompt without its frontmatter. */
  text: string;
  frontmatter: ValueMap;
  /** Seconds of silence, in place of the run's. */
  timeout?: number;
}

/** Where an agent enters a workflow. */
export interface Entry {
  scope: Scope;
  state: string;
  /** What the workflow is called in the ids of its workers. */
  name: string;
}

/** Runs are always `unix`. Only `lint --win` looks at a scope as Windows would. */
export type OperatingSystem = 'unix' | 'windows';

const EXTENSION = /\.(md|sh|bat|ps1)$/i;
const SUITED = { unix: /\.(md|sh)$/i, windows: /\.(md|bat|ps1)$/i };
const ENTRY_POINTS = ['1_START', 'START'];

export const isStateFile = (name: string) => EXTENSION.test(name);
export const isPrompt = (state: string) => /\.md$/i.test(state);
export const stemOf = (name: string) => name.replace(EXTENSION, '');
export const hasSeparator = (name: string) => /[/\\]/.test(name);

/** The states that lint and a graph show. */
export function statesOf(scope: Scope, platform: OperatingSystem = 'unix'): string[] {
  return scope.states.filter((state) => SUITED[platform].test(state) && state.toLowerCase() !== 'readme.md');
}

/** The states that a name can mean. It is sound if there is exactly one. */
export function statesNamed(scope: Scope, name: string, platform: OperatingSystem = 'unix'): string[] {
  const exact = isStateFile(name) && scope.kind !== 'yaml';
  const fits = (state: string) => (exact ? state === name : stemOf(state) === stemOf(name));
  return scope.states.filter((state) => SUITED[platform].test(state) && fits(state));
}

export function entryPointsOf(scope: Scope, platform: OperatingSystem = 'unix'): string[] {
  return ENTRY_POINTS.flatMap((name) => statesNamed(scope, name, platform));
}

/** @throws Fault */
export function resolveState(scope: Scope, name: string): string {
  if (name === '') throw new Fault('A state name is empty. Name the state to go to.');
  if (hasSeparator(name)) {
    const advice = 'Name a state of this scope, or reach another with a tag such as <call-workflow>.';
    throw new Fault(`The state name ${quote(name)} holds a path separator. ${advice}`);
  }
  const [state, other] = statesNamed(scope, name);
  if (state !== undefined && other === undefined) return state;
  if (state !== undefined) {
    throw new Fault(
      `The state ${quote(name)} is ambiguous: there are ${state} and ${other}. Add the extension.`,
      'remind',
    );
  }
  const [windows] = statesNamed(scope, name, 'windows');
  const names = isStateFile(name) ? statesOf(scope) : statesOf(scope).map(stemOf);
  const hint = windows ? `${windows} runs only on Windows.` : didYouMean(name, names);
  throw new Fault(`The state ${quote(name)} was not found in ${scope.location}. ${hint ?? ''}`.trim(), 'remind');
}

/** @throws Fault */
export function entryPointOf(scope: Scope): string {
  const [state, ...others] = entryPointsOf(scope);
  if (state !== undefined && others.length === 0) return state;
  throw new Fault(
    state === undefined
      ? `${scope.location} has no entry point. Add a state 1_START or START, in capitals, or name the state to start from.`
      : `${scope.location} has more than one entry point: ${[state, ...others].join(', ')}. Keep one.`,
  );
}
