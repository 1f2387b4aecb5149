import { z } from 'zod';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { parseInput, type StepContext, type StepRunner } from '../step-runner.ts';
import { answerOf } from './answer.ts';
import { Chat } from './chat.ts';
import type { ChatRequest } from './dialect.ts';
import { chooseModel } from './endpoint.ts';
import { compileAnswerCheck, judgeAnswer, schemaInstruction } from './structured-answer.ts';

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
  effort: optional(z.string()),
});

export const runLlm: StepRunner = async (raw, context) => {
  const input = parseInput(inputSchema, raw);
  const chat = new Chat(chooseModel(input.model, context.env, 'give the step a "model"'), context);
  return chat.reporting(async () => ({ ...(await ask(chat, input, context)), usage: { ...chat.usage } }));
};

async function ask(
  chat: Chat,
  { prompt, system, schema, temperature, maxTokens, effort }: z.output<typeof inputSchema>,
  context: StepContext,
): Promise<{ text: string; json: Value }> {
  const check = schema && (await compileAnswerCheck(schema));
  const instructions = [system, schema && schemaInstruction(schema)].filter(Boolean).join('\n\n');
  const messages: ChatRequest['messages'] = [{ role: 'user', content: context.mask(prompt) }];
  if (instructions) messages.unshift({ role: 'system', content: context.mask(instructions) });

  await context.once?.intend();
  for (let repairs = 0; ; repairs++) {
    const reply = await chat.complete({ messages, schema, temperature, maxTokens, effort: effort || undefined });
    const text = answerOf(reply, maxTokens);
    const judged = judgeAnswer(text, check, repairs, context);
    if ('json' in judged) return { text, json: judged.json };
    messages.push({ ...reply.echo, role: 'assistant', content: text }, { role: 'user', content: judged.repair });
  }
}
