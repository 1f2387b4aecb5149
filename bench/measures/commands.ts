import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../src/project/folder/build.ts';
import { alternate, type Measure, sideBySide, timed } from '../measure.ts';

/** Whole commands, from the start of the process to its end, in a project of 50 workflows that have all run. */
export const commands: Measure = async (lab) => {
  const count = lab.size(50, 3);
  const project = lab.project();
  const plain = project.plainStep();
  const { steps, config } = JSON.parse(readFileSync(join(packageRoot, 'test/examples/digest.json'), 'utf8'));
  // Each has the steps of a real definition to check, and leaves ahead of them.
  const leaving = [{ if: '{{ input == null }}', return: 'done' }, ...steps];
  for (let n = 1; n < count; n++) project.define({ id: `digest-${n}`, config, steps: leaving });
  project.define({ id: 'one', steps: [plain] });
  await project.up();
  await sideBySide(count - 1, 5, (index) => project.run(`digest-${index + 1}`));

  const command = (args: string[], expected: string) => () =>
    timed(async () => {
      const { stdout, stderr } = await project.pawl(args);
      assert.ok(stdout.includes(expected), stdout + stderr);
    });
  const { node, summary, run } = await alternate(lab.rounds(11), {
    summary: command(['summary'], `Total workflows: ${count}`),
    node: () => timed(() => project.start(process.execPath, ['-e', '0']).done),
    run: command(['run', 'one'], '"status": "success"'),
  });
  const against = { against: '`node -e 0`', againstAmount: node };
  return [
    { what: `\`summary\` of ${count} workflows`, amount: summary, ...against, target: 5 },
    { what: 'A one-step `run`', amount: run, ...against, target: 8 },
  ];
};
