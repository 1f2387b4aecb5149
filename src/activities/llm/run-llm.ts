import { z } from 'zod';
import { messageOf } from '../../protocol/errors.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { Chat } from './chat.ts';
import type { ChatRequest } from './dialect.ts';
import { chooseModel } from './endpoint.ts';
import type { Reply } from './reply.ts';
import { compileAnswerCheck, wholeJson } from './structured-answer.ts';

const MAX_REPAIRS = 2;

/** An expression that yields null leaves the setting out. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);

const inputSchema = z.object({
  prompt: z.string().regex(/\S/, 'The prompt is empty.'),
  system: optional(z.string()),
  model: optional(z.string()),
  schema: optional(z.custom<ValueMap>(isMap, 'Expected a JSON Schema object.')),
  temperature: optional(z.number().nonnegative()),
  maxTokens: optional(z.int().positive()),
});

export const runLlm: StepRunner = async (raw, context) => {
  const input = parseInput(inputSchema, raw);
  const chat = new Chat(chooseModel(input.model, context.env), context);
  const report = () => ({ usage: chat.usage, ...(chat.warnings.size > 0 && { warnings: [...chat.warnings] }) });
  try {
    const answer = await ask(chat, input, context);
    return { value: { ...answer, usage: { ...chat.usage } }, ...report() };
  } catch (error) {
    // Tokens are paid for however the step ends.
    if (error instanceof StepError) throw new StepError(error.message, { ...error.failure, ...report() });
    if (context.signal.aborted) throw new StepError(messageOf(context.signal.reason), report(), { cause: error });
    throw error;
  }
};

async function ask(
  chat: Chat,
  { prompt, system, schema, temperature, maxTokens }: z.output<typeof inputSchema>,
  context: StepContext,
): Promise<{ text: string; json: Value }> {
  const check = schema && (await compileAnswerCheck(schema));
  // The schema is spelled out too, since an endpoint may ignore response_format without a word.
  const format = schema && `Answer with JSON only. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;
  const instructions = [system, format].filter(Boolean).join('\n\n');
  const messages: ChatRequest['messages'] = [{ role: 'user', content: prompt }];
  if (instructions) messages.unshift({ role: 'system', content: instructions });

  await context.once?.intend();
  for (let repairs = 0; ; repairs++) {
    const text = answerOf(await chat.complete({ messages, schema, temperature, maxTokens }), maxTokens);
    const checked = check ? check(text) : { json: wholeJson(text) ?? null };
    if ('json' in checked) return { text, json: checked.json };

    const problems = checked.problems.map((problem) => `- ${problem}`).join('\n');
    if (repairs === MAX_REPAIRS) {
      throw new StepError(
        `The model's answer does not fit the schema, even after ${MAX_REPAIRS} repairs:\n${problems}\n` +
          `It began: ${JSON.stringify(text.slice(0, 200))}\nSimplify the schema, or use a stronger model.`,
      );
    }
    context.log(`The answer does not fit the schema, so the model is asked to repair it:\n${problems}`);
    messages.push(
      { role: 'assistant', content: text },
      {
        role: 'user',
        content: `That does not fit the schema:\n${problems}\nAnswer again, with only the corrected JSON.`,
      },
    );
  }
}

/** Half an answer must not be posted as if it were whole. */
function answerOf({ text, reasoned, refusal, finishReason = '' }: Reply, maxTokens?: number): string {
  if (refusal) throw new StepError(`The model refused to answer: ${refusal}`);
  if (['content_filter', 'refusal'].includes(finishReason)) {
    throw new StepError("The model refused to answer: the endpoint's content filter stopped it.");
  }
  if (['length', 'max_tokens', 'model_length'].includes(finishReason)) {
    const limit = maxTokens ? `the token limit (maxTokens: ${maxTokens})` : "the endpoint's token limit";
    const cause = reasoned && !text ? ' It spent every token on reasoning.' : '';
    throw new StepError(`The model's answer was cut off at ${limit}.${cause} Raise maxTokens, or ask for less.`);
  }
  if (['error', 'abort', 'insufficient_system_resource'].includes(finishReason)) {
    throw new StepError(`The model's answer was cut off by the endpoint (${finishReason}). Try again.`);
  }
  if (text) return text;
  const cause = reasoned ? ': it sent only reasoning' : '';
  throw new StepError(`The model's answer is empty${cause}. Reword the prompt, or give the step a "retry".`);
}
