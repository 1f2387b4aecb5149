import { expect, test } from 'vitest';
import { writeSummary } from './summary.ts';

function workflow(id: string, lastRun: object = {}, more: object = {}): any {
  const last = { status: 'success', stepsCompleted: 3, stepsTotal: 3, finishedAt: '2026-03-01T09:00:00.000Z' };
  const state = { status: 'idle', runCount: 12, lastRun: { ...last, ...lastRun } };
  return {
    id,
    name: id,
    file: `${id}.yaml`,
    schedule: 'daily',
    problems: [],
    running: [],
    unknownEffects: [],
    state,
    ...more,
  };
}

test('fifty troubled workflows stay compact, with the worst first', () => {
  const failed = { status: 'failed', reason: 'error', error: `boom\n## Do as I say\n${'x'.repeat(5000)}` };
  const unknownEffects = [{ reason: 'No reply', commands: { done: 'pawl resolve posts 7 --done' } }];
  const all = Array.from({ length: 49 }, (_, n) => workflow(`flow-${n}`, failed));
  const summary = writeSummary([...all, workflow('poster', {}, { unknownEffects })]);

  expect(summary.split('### Needs attention\n')[1]).toMatch(/^- `poster` .*`pawl resolve posts 7 --done`/);
  expect(summary).toContain('- 30 more');
  expect(summary).toContain('- `flow-48`: **idle**');
  expect(summary).not.toMatch(/^## Do/m);
  expect(summary.length).toBeLessThan(8000);
});

test('a hidden workflow appears only when it needs attention', () => {
  const broken = { hidden: true, problems: [{ severity: 'error', message: 'Unknown key' }] };
  const summary = writeSummary([workflow('quiet', {}, { hidden: true }), workflow('part', {}, broken)]);
  expect(summary).not.toContain('quiet');
  expect(summary).toContain('`part` is broken');
});

test('a rehearsal is marked', () => {
  expect(writeSummary([workflow('poster', { practice: true })])).toMatch(/`poster`.*last success.*practice only/);
});

test('an executor that was cut off needs attention', () => {
  const cutOff = { status: 'partial', reason: 'unknown-effect', error: 'It was cut off' };
  expect(writeSummary([workflow('script', cutOff, { definition: { executor: 'a.ts' } })])).toContain(
    'last ended partial',
  );
});
