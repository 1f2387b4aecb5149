import type { DrillReport, DrillTrial } from '../../client/drill/drill.ts';
import { count } from '../../protocol/clip.ts';
import { colors, oneLine, table, tinted } from '../text.ts';

export function killedAt({ killedAt: { step, moment } }: DrillTrial): string {
  return oneLine(
    { before: `before ${step}`, intent: `in ${step}, about to act`, after: `in ${step}, having acted` }[moment],
  );
}

export function drillView({ id, passed, trials }: DrillReport): string {
  const counted = trials.some(({ posts }) => posts !== null);
  const rows = trials.map((trial) => [
    killedAt(trial),
    tinted(trial.status) + (trial.reason ? ` (${trial.reason})` : ''),
    trial.ranTwice
      .map(({ step, harmless }) => (harmless ? `${oneLine(step)} (harmless)` : colors.red(oneLine(step))))
      .join(', ') || '-',
    oneLine(trial.unknownKeys.join(', '), 60) || '-',
    ...(counted ? [String(trial.posts)] : []),
  ]);
  const problems = trials.flatMap((trial) =>
    trial.problems.map((text) => `Killed ${killedAt(trial)}: ${oneLine(text)}`),
  );
  const verdict = passed ? colors.green('passed') : colors.red('failed');
  return [
    table(rows, ['KILLED', 'FINISHED', 'RAN TWICE', 'UNKNOWN KEYS', ...(counted ? ['POSTS'] : [])]),
    '',
    ...problems,
    ...new Set(trials.flatMap(({ advice }) => advice.map((text) => oneLine(text)))),
    `${id} ${verdict} the drill of ${count(trials.length, 'kill')}.`,
  ].join('\n');
}
