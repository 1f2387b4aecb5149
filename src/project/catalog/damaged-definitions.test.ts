import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { damage } from '../../../test/support/damage.ts';
import { seededRandom } from '../../../test/support/seeded-random.ts';
import { isError } from '../../formats/problem.ts';
import { graphOf } from '../../plan/graph.ts';
import { packageRoot } from '../folder/build.ts';
import { projectAt } from '../folder/project.ts';
import { listDefinitions, openNamed } from './catalog.ts';

const project = projectAt(mkdtempSync(join(tmpdir(), 'pawl-damage-')));
for (const folder of ['definitions', 'Flow']) {
  cpSync(join(packageRoot, folder), join(project.root, folder), { recursive: true });
}
afterAll(() => rmSync(project.root, { recursive: true }));
const shipped = listDefinitions(project);

test.each(['native', 'pipeline', 'flow', 'raymond'])(
  'a damaged %s file gives a sound plan or an error with a place, and never a crash',
  (format) => {
    const random = seededRandom(1);
    const samples = shipped.filter((entry) => entry.format === format && /\.(json|yaml)$/.test(entry.file));
    const verdicts = new Set();
    for (let round = 0; round < 100; round++) {
      const { file, definition } = random.pick(samples);
      writeFileSync(file, JSON.stringify(damage(definition, random), null, 1));
      const entry = openNamed(project, file)!;
      const { plan, problems } = entry.compile('check', () => shipped);
      const errors = [...entry.problems, ...problems].filter(isError);
      verdicts.add(errors.length > 0);
      for (const { line, message } of errors) {
        expect(line).toBeGreaterThan(0);
        expect(message).not.toMatch(/\[object Object\]|Cannot read properties|is not a function/);
      }
      if (errors.length > 0) continue;
      const { nodes, edges } = graphOf(plan!);
      expect(nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(edges.map(({ to }) => to)));
    }
    expect(verdicts.size).toBe(2);
  },
);
