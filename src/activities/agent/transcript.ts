import { loadValue, storeValue } from '../../project/temporal/stored-values.ts';
import type { Message } from '../../protocol/agent-plugins.ts';
import { mapStrings, type Value } from '../../protocol/value.ts';
import type { StepContext } from '../step-runner.ts';
import type { LoopState } from './loop-state.ts';

/** What one activity added. A conversation is a chain of these, so each message is stored once. */
interface Link {
  /** Absent at the start, and after a compaction that took messages out, which stores all that it left. */
  parent?: string;
  /** The system prompt, if it differs from the parent's. */
  system?: string;
  /** Earlier messages that a compaction shortened, by position. */
  edits?: [number, Message][];
  messages: Message[];
  state?: LoopState;
}

interface Whole extends Link {
  system: string;
}

const CHAINS_KEPT = 50;
/** The latest conversations, whole, so that a turn need not read every link before its own. */
const recent = new Map<string, Whole>();

/** A conversation's messages. Saving never changes what is stored, so to branch is to go on from an older name. */
export class Transcript {
  system: string;
  #messages: Message[];
  #saved?: { name: string; system: string; messages: readonly Message[] };
  readonly #context: StepContext;

  private constructor(context: StepContext, name?: string, whole?: Whole) {
    this.#context = context;
    this.system = whole?.system ?? '';
    this.#messages = [...(whole?.messages ?? [])];
    this.#saved = name ? { name, system: this.system, messages: whole?.messages ?? [] } : undefined;
  }

  /** @param name What `save` yielded; undefined for a fresh conversation. */
  static async open(context: StepContext, name?: string): Promise<{ transcript: Transcript; state?: LoopState }> {
    const whole = name ? (recent.get(name) ?? (await readChain(context, name))) : undefined;
    return { transcript: new Transcript(context, name, whole), state: structuredClone(whole?.state) };
  }

  get messages(): readonly Message[] {
    return this.#messages;
  }

  add(...messages: Message[]): void {
    this.#messages.push(...messages.map((message) => Object.freeze(this.#masked(message))));
  }

  say(...texts: string[]): void {
    this.add(...texts.map((content) => ({ role: 'user' as const, content })));
  }

  replace(messages: readonly Message[]): void {
    if (messages.length !== this.#messages.length) this.#saved = undefined;
    const known = new Set(this.#messages);
    this.#messages = messages.map((message) => (known.has(message) ? message : Object.freeze(this.#masked(message))));
  }

  async save(loopState?: LoopState): Promise<string> {
    const { system } = this;
    const saved = this.#saved;
    const state = loopState && this.#masked<LoopState>(JSON.parse(JSON.stringify(loopState)));
    const earlier = this.#messages.slice(0, saved?.messages.length ?? 0);
    const edits = [...earlier.entries()].filter(([index, message]) => message !== saved?.messages[index]);
    const link: Link = {
      parent: saved?.name,
      system: system === saved?.system ? undefined : system,
      edits: edits.length > 0 ? edits : undefined,
      messages: this.#messages.slice(earlier.length),
      state,
    };
    const name = await storeValue(this.#context.project, link as unknown as Value);
    recent.delete(saved?.name ?? '');
    recent.set(name, { system, messages: this.#messages, state });
    for (const oldest of [...recent.keys()].slice(0, -CHAINS_KEPT)) recent.delete(oldest);
    return name;
  }

  #masked<T extends object>(plain: T): T {
    return mapStrings(plain as Value, this.#context.mask) as T;
  }
}

async function readChain({ project }: StepContext, name: string): Promise<Whole> {
  const links: Link[] = [];
  for (let at: string | undefined = name; at; at = links.at(-1)?.parent) {
    links.push((await loadValue(project, at)) as unknown as Link);
  }
  const messages: Message[] = [];
  for (const link of links.toReversed()) {
    for (const [index, message] of link.edits ?? []) messages[index] = message;
    messages.push(...link.messages);
  }
  return {
    system: links.find(({ system }) => system !== undefined)?.system ?? '',
    messages,
    state: links[0]?.state,
  };
}
