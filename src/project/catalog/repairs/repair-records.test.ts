import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepContext } from '../../../../test/support/step-context.ts';
import { keepRepair, leftRepairs } from './repair-records.ts';

test('a repair takes the place only of those about the same entry', () => {
  const { project } = stepContext();
  writeFileSync(join(project.root, 'a.yaml'), '{post: "#old", like: "#old"}');
  const leave = (id: string, entry: string, to: string) => {
    const changes = [{ holder: { file: 'a.yaml', path: [entry], fills: 'all' }, from: '#old', to }];
    keepRepair(project, { item: { id, repair: { id, changes } } as any });
    return leftRepairs(project).map((item) => item.id);
  };
  leave('a', 'post', '#old');
  expect(leave('b', 'like', '#new')).toEqual(['a', 'b']);
  expect(leave('c', 'like', '#newer')).toEqual(['a', 'c']);
  expect(leave('d', 'post', '#old')).toEqual(['c', 'd']);
});
