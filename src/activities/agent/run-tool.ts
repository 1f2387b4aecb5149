import { resolve } from 'node:path';
import type { ToolInput } from '../../plan/agent-turn.ts';
import type { FailureCode } from '../../plan/step-outcome.ts';
import { loadPlugins } from '../../project/catalog/plugins.ts';
import { clip } from '../../protocol/clip.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { isLostAnswer } from '../plugins/lost-answer.ts';
import { parseInput, StepError, type StepRunner } from '../step-runner.ts';
import { requestSchema } from './request.ts';
import { shorten } from './shorten.ts';
import { openToolbox } from './toolbox.ts';

const LOGGED_CHARS = 200;

/** Runs one call of the built-in loop, and yields the text for the model. */
export const runTool: StepRunner = async (input, given) => {
  const { request: raw, loopId, call } = input as unknown as ToolInput;
  const request = parseInput(requestSchema, raw as Value);
  const context = { ...given, cwd: resolve(given.cwd, request.cwd ?? '.') };
  // Only the MCP server that has this tool is started, and none for a built-in tool.
  const tools = request.tools?.filter((one) => !isMap(one) || !('mcp' in one) || call.name.startsWith(String(one.mcp)));
  const tool = (await openToolbox({ ...request, tools }, loadPlugins(context.project), loopId, context)).get(call.name);
  if (!tool?.run) throw new StepError(`The tool "${call.name}" is not allowed here.`, { code: 'permanent' });
  // Secrets are masked before the cut, since half of one would no longer be recognised.
  const fit = (text: string) => shorten(context.mask(text), request.loop.toolResultMaxChars);
  context.log(clip(context.mask(JSON.stringify(call.args)), LOGGED_CHARS));
  try {
    return { value: fit(await tool.run(call.args, context)) };
  } catch (error) {
    const code = context.signal.aborted ? 'interrupted' : codeOf(error);
    throw new StepError(fit(messageOf(error)), { code }, { cause: error });
  }
};

/** A model takes a plain error to mean that nothing happened, so a call that may have acted counts as cut off. */
function codeOf(error: unknown): FailureCode {
  if (!(error instanceof StepError)) return isLostAnswer(error) ? 'interrupted' : 'error';
  return error.failure.doubt ? 'interrupted' : error.failure.code;
}
