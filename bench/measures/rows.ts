import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workbook } from '../../test/support/workbook.ts';
import type { Lab } from '../lab.ts';
import { type Figure, type Measure, timed } from '../measure.ts';
import { peakBytes } from '../resident-memory.ts';

const FORMATS: Record<string, (grid: string[][]) => string | Buffer> = {
  CSV: (grid) => grid.map((cells) => cells.map((cell) => `"${cell}"`).join(';')).join('\r\n'),
  xlsx: (grid) => workbook({ Orders: grid }),
};

/** One run of each size and format, each on processes of its own that a small run has warmed. */
export const rows: Measure = async (lab) => {
  const count = lab.size(10_000, 20);
  const figures: Figure[] = [];
  for (const [format, save] of Object.entries(FORMATS)) {
    const few = await read(lab, count, save);
    const many = await read(lab, count * 10, save);
    const what = `Reading ${(count * 10).toLocaleString('en')} rows of ${format}`;
    const against = { against: `${count.toLocaleString('en')} rows`, target: 12 };
    figures.push(
      { what, amount: many.ms, againstAmount: few.ms, ...against },
      { what: 'The same, peak memory', amount: many.bytes, againstAmount: few.bytes, unit: 'bytes', ...against },
    );
  }
  return figures;
};

async function read(lab: Lab, count: number, save: (typeof FORMATS)[string]) {
  const project = lab.project();
  const steps = [{ id: 'list', read: { path: '{{ config.file }}', parse: 'table' } }];
  project.define({ id: 'rows', steps, result: '{{ [size(steps.list.rows), steps.list.rows.last().id] }}' });
  const row = (_: unknown, at: number) => [
    `0${at}`,
    `Zoë ${at}`,
    `zoe${at}@example.com`,
    '1,50',
    `Line ${at}\nand more`,
  ];
  const prepare = (length: number) => {
    const file = `orders-${length}`;
    writeFileSync(
      join(project.root, file),
      save([['id', 'name', 'email', 'price', 'note'], ...Array.from({ length }, row)]),
    );
    return async () =>
      assert.deepEqual((await project.run('rows', { file })).record.output, [length, `0${length - 1}`]);
  };
  const [warmUp, run] = [prepare(10), prepare(count)];
  const { supervisorPid } = await project.up();
  await warmUp();
  const running = timed(run);
  const [ms, bytes] = await Promise.all([running, peakBytes([supervisorPid], running)]);
  await lab.close();
  return { ms, bytes };
}
