import type {
  CallVerdict,
  Intervention,
  Observer,
  ToolCall,
  ToolResult,
  TurnContext,
} from '../../../protocol/agent-plugins.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import { awaitPlugin } from '../../plugins/call-plugin.ts';
import { StepError } from '../../step-runner.ts';

const NOTICE_MS = 10_000;
const DECISION_MS = 120_000;

export interface ActiveObserver {
  observer: Observer;
  options: ValueMap;
  state: ValueMap;
}

export interface Watched {
  view(): Omit<TurnContext, 'options' | 'state'>;
  signal: AbortSignal;
  warn(text: string): void;
}

export type Merged = Intervention & { inject: string[] };

export function merge(...interventions: Intervention[]): Merged {
  const { stop, answer } = interventions.find(({ stop }) => stop) ?? {};
  const any = (flag: keyof Intervention) => interventions.some((intervention) => intervention[flag]);
  const inject = interventions.flatMap(({ inject }) => inject ?? []);
  return { inject, stop, answer, skipTools: any('skipTools'), dropReply: any('dropReply'), redoTurn: any('redoTurn') };
}

/** Runs a loop's observers in their order. If one that can deny a call fails, the call is never allowed. */
export class Observers {
  readonly #watchers: ActiveObserver[];
  readonly #loop: Watched;

  constructor(watchers: ActiveObserver[], loop: Watched) {
    this.#watchers = watchers;
    this.#loop = loop;
  }

  have(hook: keyof Observer): boolean {
    return this.#watchers.some(({ observer }) => observer[hook]);
  }

  async notify(tell: (observer: Observer, context: TurnContext) => unknown): Promise<void> {
    for (const watcher of this.#watchers) {
      await this.#run(watcher, tell, AbortSignal.timeout(NOTICE_MS)).catch((error) =>
        this.#loop.warn(messageOf(error)),
      );
    }
  }

  /** @throws StepError if an observer fails. */
  async consult(hook: 'onBeforeLlm' | 'onLlmResponse' | 'onTurnEnd'): Promise<Merged> {
    const interventions: Intervention[] = [];
    for (const watcher of this.#watchers) {
      interventions.push((await this.#run(watcher, (observer, context) => observer[hook]?.(context))) ?? {});
    }
    return merge(...interventions);
  }

  /** A denial outweighs any result. A guard that judged other arguments than the final ones is asked again. */
  async vet(call: ToolCall): Promise<CallVerdict & { args: ValueMap }> {
    const verdict: CallVerdict & { args: ValueMap } = { args: call.args };
    let lastRewrite = 0;
    for (const [index, watcher] of this.#watchers.entries()) {
      const own = await this.#judge(watcher, { ...call, args: verdict.args });
      if (own.args) [verdict.args, lastRewrite] = [own.args, index];
      verdict.result ??= own.result;
      verdict.deny ??= own.deny;
    }
    for (const watcher of this.#watchers.slice(0, lastRewrite)) {
      verdict.deny ??= (await this.#judge(watcher, { ...call, args: verdict.args })).deny;
    }
    return verdict;
  }

  async #judge(watcher: ActiveObserver, { id, name, args }: ToolCall): Promise<CallVerdict> {
    const call = { id, name, args: structuredClone(args) };
    try {
      return (await this.#run(watcher, (observer, context) => observer.onToolCall?.(context, call))) ?? {};
    } catch (error) {
      return { deny: this.#failed(error) };
    }
  }

  async review(given: ToolResult): Promise<ToolResult> {
    let current = given;
    for (const watcher of this.#watchers) {
      const own = await this.#run(watcher, (observer, context) =>
        observer.onToolResult?.(context, { ...current }),
      ).catch((error) => ({
        result: `The tool ran, but its result is withheld. ${this.#failed(error)}`,
        isError: true,
      }));
      current = { ...current, result: String(own?.result ?? current.result), isError: own?.isError ?? current.isError };
    }
    return current;
  }

  #failed(error: unknown): string {
    this.#loop.signal.throwIfAborted();
    this.#loop.warn(messageOf(error));
    return messageOf(error);
  }

  async #run<T>(
    { observer, options, state }: ActiveObserver,
    hook: (observer: Observer, context: TurnContext) => T | Promise<T>,
    signal = AbortSignal.any([this.#loop.signal, AbortSignal.timeout(DECISION_MS)]),
  ): Promise<Exclude<T, void> | undefined> {
    try {
      const context = { ...this.#loop.view(), options, state };
      return (await awaitPlugin(signal, () => hook(observer, context))) as Exclude<T, void>;
    } catch (cause) {
      throw new StepError(`The observer "${observer.name}" failed: ${messageOf(cause)}`, {}, { cause });
    }
  }
}
