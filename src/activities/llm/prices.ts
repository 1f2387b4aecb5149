import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { formatProblem, isError } from '../../formats/problem.ts';
import { readSource } from '../../project/catalog/read-source.ts';
import type { Project } from '../../project/folder/project.ts';
import { StepError } from '../step-runner.ts';

const price = z.object({ input: z.number().nonnegative(), output: z.number().nonnegative() });

/** US dollars per million tokens, by model name. */
export type Prices = Map<string, z.output<typeof price>>;

/** Prices change too often to ship any: they are the project's own, in `config/models.json`. */
export function readPrices(project: Project): Prices {
  const file = join(project.root, 'config', 'models.json');
  if (!existsSync(file)) return new Map();
  const { value, problems, repeatedKeys } = readSource(project, file);
  const fault = [...problems, ...repeatedKeys].find(isError);
  if (fault) throw new StepError(formatProblem(fault), { code: 'permanent' });
  const prices = z.record(z.string(), price).safeParse(value);
  if (prices.success) return new Map(Object.entries(prices.data));
  const advice = 'Write {"MODEL": {"input": 1, "output": 4}}, in USD per million tokens.';
  throw new StepError(`${file} is not valid:\n${z.prettifyError(prices.error)}\n${advice}`, { code: 'permanent' });
}

/** Fails if the model has no price, since a dollar budget would then never be reached. */
export function requirePrice(prices: Prices, model: string): void {
  if (prices.has(model)) return;
  throw new StepError(
    `The price of "${model}" is not known, so the dollar budget cannot be kept. Add ` +
      `{${JSON.stringify(model)}: {"input": 1, "output": 4}} to config/models.json, with its own prices in USD per ` +
      'million tokens, or set a budget in tokens.',
    { code: 'permanent' },
  );
}
