import { expect, test } from 'vitest';
import { judge } from './verdict.ts';

const observed = (record: object, guard?: string, moments = ['before', 'intent', 'after']): any => ({
  record,
  trace: moments.map((moment) => ({ step: 'post', moment, effect: 'lasting', guard })),
  unknownKeys: [],
  posts: null,
});
const SUCCESS = { status: 'success' };
const UNKNOWN = { status: 'partial', reason: 'unknown-effect', error: 'It is unknown.\nIt looked for "hi".' };
const trial = (seen: any, moment: any) => judge(observed(SUCCESS), seen, { step: 'post', moment }, true);

test.each(['check', 'proof'])(
  'a %s that misses its effect, or finds one that never happened, is a problem',
  (guard) => {
    expect(trial(observed(UNKNOWN, guard), 'after')).toMatchObject({
      problems: [`Step "post" acted, but its ${guard} did not show that. Mend the ${guard}. It looked for "hi".`],
      advice: [],
    });
    const unsent = ['before', 'intent'];
    expect(trial(observed(SUCCESS, guard, unsent), 'intent').problems).toEqual([
      expect.stringContaining('never acted'),
    ]);
    expect(trial(observed(UNKNOWN, guard, unsent), 'intent')).toMatchObject({ problems: [], advice: [] });
    expect(trial(observed(SUCCESS, guard), 'after')).toMatchObject({ problems: [], advice: [] });
  },
);
