import { Fault, orFault } from './fault.ts';
import { NO_POLICY, type Policy, policyOf, tagOf } from './frontmatter.ts';
import { isPrompt, type OperatingSystem, type Scope, type State, statesNamed, statesOf } from './scope.ts';
import { findTags, isCall, isFork, stateAttributesOf, type Tag, targetsState } from './tags.ts';

/** What can be told of a state without running it. */
export interface SurveyedState extends State {
  name: string;
  policy: Policy;
  /** Its allowed transitions, or else the tags in its text. */
  tags: Tag[];
  /** Why the state cannot be read. It then has no text and no tags. */
  fault?: Fault;
}

/** A scope as lint and the graph see it. */
export class Survey {
  readonly scope: Scope;
  readonly platform: OperatingSystem;
  readonly states: Map<string, SurveyedState>;

  constructor(scope: Scope, platform: OperatingSystem = 'unix') {
    this.scope = scope;
    this.platform = platform;
    this.states = new Map(statesOf(scope, platform).map((name) => [name, surveyState(scope, name)]));
  }

  named(name: string | undefined): string[] {
    return name ? statesNamed(this.scope, name.trim(), this.platform) : [];
  }

  /** Every state that can follow from these, in any agent. */
  reachableFrom(starts: string[]): Set<string> {
    return this.#walk(starts, (tag) => [targetsState(tag) ? tag.body : undefined, ...onwardNames(tag)]);
  }

  /** The states whose result would end a call of this state. */
  resultStatesOf(callee: string): string[] {
    const staysInCall = (tag: Tag) => targetsState(tag) && !isCall(tag) && !isFork(tag);
    const within = this.#walk(this.named(callee), (tag) => (staysInCall(tag) ? [tag.body] : onwardNames(tag)));
    return [...within].filter((state) => this.states.get(state)?.tags.some(({ name }) => name === 'result'));
  }

  #walk(starts: string[], onward: (tag: Tag) => (string | undefined)[]): Set<string> {
    const found = new Set(starts);
    for (const state of found) {
      const names = this.states.get(state)?.tags.flatMap(onward) ?? [];
      for (const next of names.flatMap((name) => this.named(name))) found.add(next);
    }
    return found;
  }
}

/** A name that a script or a model fills in, of which nothing can be said yet. */
export const isComputed = (name: string) => /[$%`]|\{\{/.test(name);

const onwardNames = (tag: Tag) => stateAttributesOf(tag).map((key) => tag.attributes[key]);

function surveyState(scope: Scope, name: string): SurveyedState {
  const surveyed = orFault(() => {
    const state = scope.read(name);
    const policy = policyOf(name, state);
    const text = isPrompt(name) ? state.text : state.text.replace(/\\(")|\^([<>])/g, '$1$2');
    const allowed = policy.allowed_transitions.map(tagOf);
    return { ...state, name, policy, tags: allowed.length > 0 ? allowed : findTags(text) };
  });
  if (!(surveyed instanceof Fault)) return surveyed;
  return { name, text: '', frontmatter: {}, policy: NO_POLICY, tags: [], fault: surveyed };
}
