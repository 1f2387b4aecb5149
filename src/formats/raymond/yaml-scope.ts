import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { isError } from '../problem.ts';
import type { Source } from '../source/parse-source.ts';
import { quote } from '../wording.ts';
import { Fault } from './fault.ts';
import { POLICY_KEYS } from './frontmatter.ts';
import { MANIFEST_KEYS } from './manifest.ts';
import { hasSeparator, type Scope, type State, stemOf } from './scope.ts';

const SCRIPT_KEYS = ['sh', 'ps1', 'bat'];
const STATE_KEYS = ['prompt', 'timeout', ...SCRIPT_KEYS, ...POLICY_KEYS];

/** @throws Fault */
export function yamlScope(location: string, source: Source): Scope {
  const problem = [...source.problems, ...source.repeatedKeys].find(isError);
  if (problem) throw new Fault(`${location} cannot be read. Line ${problem.line}: ${problem.message}`);
  const { states: written, ...top } = isMap(source.value) ? source.value : ({} as ValueMap);
  if (!isMap(written) || Object.keys(written).length === 0) {
    throw new Fault(`${location} needs "states": a map with at least one state.`);
  }

  const states = new Map<string, State>();
  const strayKeys: Scope['strayKeys'] = strangers(top, MANIFEST_KEYS).map((key) => ({ key }));
  for (const [name, keys] of Object.entries(written)) {
    const refuse = (why: string) => new Fault(`The state ${quote(name)} of ${location} ${why}.`);
    if (name === '' || hasSeparator(name)) throw refuse('needs a name without "/" or "\\"');
    if (!isMap(keys)) throw refuse('must be a map with "prompt" or "sh"');
    const files = filesOf(keys, refuse).map(([extension, state]) => [`${stemOf(name)}.${extension}`, state] as const);
    if (files.some(([file]) => states.has(file))) throw refuse('is there twice');
    for (const [file, state] of files) states.set(file, state);
    strayKeys.push(...strangers(keys, STATE_KEYS).map((key) => ({ state: files[0]?.[0], key })));
  }

  return {
    kind: 'yaml',
    location,
    states: [...states.keys()],
    read(name) {
      const state = states.get(name);
      if (!state) throw new Fault(`${location} has no state ${quote(stemOf(name))}.`);
      return state;
    },
    manifest: () => top,
    placeOf: (state) => ({ file: location, line: source.locate(['states', stemOf(state)]).line }),
    strayKeys,
  };
}

const strangers = (keys: ValueMap, known: string[]) => Object.keys(keys).filter((key) => !known.includes(key));

/** The files that a state stands for, by extension. */
function filesOf(keys: ValueMap, refuse: (why: string) => Fault): [string, State][] {
  const timeout = keys.timeout ?? undefined;
  if (timeout !== undefined && (typeof timeout !== 'number' || timeout < 0)) {
    throw refuse('needs a "timeout" of 0 or more seconds');
  }
  const textOf = (key: string, text: Value | undefined) => {
    if (typeof text === 'string' && text.trim() !== '') return text;
    throw refuse(`needs text under "${key}"`);
  };
  const scripts = SCRIPT_KEYS.filter((key) => key in keys);
  const frontmatter = Object.fromEntries(Object.entries(keys).filter(([key]) => POLICY_KEYS.includes(key)));
  if ('prompt' in keys) {
    if (scripts.length > 0) throw refuse(`has both "prompt" and "${scripts[0]}". Keep one`);
    return [['md', { text: textOf('prompt', keys.prompt), frontmatter, timeout }]];
  }
  if (scripts.length === 0) throw refuse('has neither "prompt" nor a script under "sh", "ps1" or "bat"');
  const [promptKey] = Object.keys(frontmatter);
  if (promptKey) throw refuse(`is a script, so it cannot have "${promptKey}"`);
  return scripts.map((key) => [key, { text: textOf(key, keys[key]), frontmatter, timeout }]);
}
