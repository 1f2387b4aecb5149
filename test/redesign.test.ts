import { expect, test } from 'vitest';
import { REDESIGNS } from './support/redesigns/labels.ts';
import { measure } from './support/redesigns/measure.ts';

test('what Swagger UI changed in an operation between versions 3 and 5 is found again, and nothing once it is deleted', async () => {
  const redesign = REDESIGNS.find(({ app }) => app === 'swagger-ui-dist')!;
  const { operation, 'try it out': tryItOut } = redesign.screens;
  const trials = await measure({ ...redesign, screens: { operation: operation!, 'try it out': tryItOut! } });
  expect(trials.map(({ outcome, afterDeletion }) => [outcome, afterDeletion])).toEqual(
    Array(4).fill(['right', undefined]),
  );
});
