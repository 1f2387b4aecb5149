import { join } from 'node:path';
import { expect, test } from 'vitest';
import { raymondLab } from '../../../test/support/raymond-lab.ts';
import { checkDefinition, findDefinition } from '../../project/catalog/catalog.ts';
import { packageRoot } from '../../project/folder/build.ts';
import { projectAt } from '../../project/folder/project.ts';

const shipped = (name: string) => join(packageRoot, 'definitions/raymond', name);

test.each(['countdown', 'draft-and-review', 'summarise-files'])('%s passes lint', (id) => {
  const project = projectAt(packageRoot);
  expect(checkDefinition(project, findDefinition(project, id))).toEqual([]);
});

test('draft-and-review revises until the answer is ok', async () => {
  const lab = await raymondLab({}, 'Drafted.', '<result>Shorten it.</result>', 'Revised.');
  await lab.start(shipped('draft-and-review'), { input: 'A toast.' });
  expect(lab.said()[2]).toContain('Shorten it.');
  await lab.settle({ kind: 'answer', value: 'Less "<result>".' });
  expect(lab.read('feedback.txt')).toBe('Less "<result>".');
  expect((await lab.settle({ kind: 'answer', value: 'ok' })).finish().output.result).toBe('draft.md is ready');
});

test('summarise-files has an agent for each file', async () => {
  const lab = await raymondLab({ './a.txt': '', './b c.txt': '' }, ({ body }) => {
    return `<result>${body.model} ${/`(.*?)`/.exec(body.messages.at(-1).content)?.[1]}</result>`;
  });
  const { agents } = (await lab.record(shipped('summarise-files'))).output;
  expect(agents).toMatchObject({ main_summar1: 'test-model a.txt', main_summar2: 'test-model b c.txt' });
});
