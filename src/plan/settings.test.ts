import { expect, test } from 'vitest';
import { agentLab } from '../../test/support/agent-lab.ts';
import { findDefinition, loadPlan } from '../project/catalog/catalog.ts';
import { misspeltSetting } from './settings.ts';

test.each([
  ['{{ config.limit }}', 'limt', 'limit'],
  ['{{ config.limit }}', 'colour', undefined],
  ['{{ config.?limits }}', 'limits', undefined],
  ['{{ config }}', 'limt', undefined],
])('where a step reads %s, the setting %s is taken for a misspelling of %s', async (read, key, meant) => {
  const { project, write } = await agentLab('Unused.');
  const file = write('definitions/a.json', { config: { limit: 5 }, steps: [{ exec: ['echo', read] }] });
  expect(misspeltSetting(loadPlan(project, findDefinition(project, file)), 'a', [key])?.meant).toBe(meant);
});
