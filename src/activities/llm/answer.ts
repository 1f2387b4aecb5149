import { StepError } from '../step-runner.ts';
import type { ModelReply } from './reply.ts';

export const isCutOff = ({ finishReason = '' }: ModelReply) =>
  ['length', 'max_tokens', 'model_length'].includes(finishReason);

/** A reply's text. It fails on one that was refused, cut off or empty, so that half an answer is never posted. */
export function answerOf(reply: ModelReply, maxTokens?: number): string {
  const { text, reasoned, refusal, finishReason = '' } = reply;
  if (refusal) throw new StepError(`The model refused to answer: ${refusal}`);
  if (['content_filter', 'refusal'].includes(finishReason)) {
    throw new StepError("The model refused to answer: the endpoint's content filter stopped it.");
  }
  if (isCutOff(reply)) {
    const limit = maxTokens ? `the token limit (maxTokens: ${maxTokens})` : "the endpoint's token limit";
    const cause = reasoned && !text ? ' It spent every token on reasoning.' : '';
    const other = reasoned ? 'lower effort' : 'ask for less';
    throw new StepError(`The model's answer was cut off at ${limit}.${cause} Raise maxTokens, or ${other}.`);
  }
  if (['error', 'abort', 'insufficient_system_resource'].includes(finishReason)) {
    throw new StepError(`The model's answer was cut off by the endpoint (${finishReason}). Try again.`);
  }
  if (text) return text;
  const cause = reasoned ? ': it sent only reasoning' : '';
  throw new StepError(`The model's answer is empty${cause}. Reword the prompt, or give the step a "retry".`);
}
