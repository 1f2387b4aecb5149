import { z } from 'zod';
import type { RegisteredKind } from '../../formats/registered.ts';
import {
  loadPlugins,
  missingFrom,
  type Registered,
  type Registry,
  type Tables,
} from '../../project/catalog/plugins.ts';
import type { Project } from '../../project/folder/project.ts';
import { untilAborted } from '../../project/system/poll.ts';
import type { ToolContext } from '../../protocol/agent-plugins.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Value } from '../../protocol/value.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { isLostAnswer } from './lost-answer.ts';

export const toolContextOf = ({ runId, cwd, env, signal, log }: StepContext): ToolContext => ({
  runId,
  cwd,
  env,
  signal,
  log,
});

/** The plan was compiled against the plugins as they were then, and they may have changed since. */
export function requireRegistered<Kind extends RegisteredKind>(project: Project, kind: Kind, name: string) {
  const registry = loadPlugins(project);
  const entry: Registered[Kind] | undefined = (registry as Tables)[kind].get(name);
  return entry ?? notRegistered(registry, kind, name, 'unsent');
}

/** @throws StepError that says what to do about a name that nothing has. */
export function notRegistered(
  registry: Registry,
  kind: RegisteredKind,
  name: string,
  code: 'permanent' | 'unsent' = 'permanent',
): never {
  const { message, hint } = missingFrom(registry, kind, name);
  throw new StepError(`${message} ${hint}`, { code });
}

/** Code in this process cannot be killed, so a function that ignores `signal` is left behind. */
export async function awaitPlugin<T>(signal: AbortSignal, call: () => T | Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return untilAborted(Promise.resolve(call()), signal);
}

/**
 * Awaits a plugin's function and yields its result as plain JSON.
 *
 * @param subject Starts the message of a failure, such as `The router "pick"`.
 */
export async function callPlugin(subject: string, signal: AbortSignal, call: () => unknown): Promise<Value> {
  try {
    return JSON.parse(JSON.stringify(await awaitPlugin(signal, call)) ?? 'null');
  } catch (cause) {
    signal.throwIfAborted();
    const doubt = isLostAnswer(cause) ? 'lost' : undefined;
    throw new StepError(`${subject} failed: ${messageOf(cause)}`, { doubt }, { cause });
  }
}

const useInput = z.strictObject({ name: z.string(), with: z.json().default(null) });

export const runUse: StepRunner = async (input, context) => {
  const { name, with: given } = parseInput(useInput, input);
  const step = requireRegistered(context.project, 'steps', name);
  await context.aboutToAct?.();
  await context.once?.intend();
  const stepContext = { ...toolContextOf(context), onceKey: context.once?.key };
  return { value: await callPlugin(`The plugin step "${name}"`, context.signal, () => step(given, stepContext)) };
};
