import { expect, test } from 'vitest';
import { agentLab } from '../../../test/support/agent-lab.ts';
import { findDefinition, loadPlan } from '../../project/catalog/catalog.ts';
import { showEnvMarks } from '../env-refs.ts';
import { evaluate } from './evaluate.ts';

/** What an `http` step and an `open` would ask for. */
async function urlsOf(url: string, input: unknown) {
  const { project, write } = await agentLab('Unused.');
  write('config/browser-targets.json', { targets: { web: { cdpPort: 9 } } });
  const steps = [{ http: { url } }, { browser: [{ open: url }] }];
  const file = write('definitions/a.json', { platform: 'web', config: { key: '${KEY}' }, steps });
  const plan: any = loadPlan(project, findDefinition(project, file));
  const scope: any = { input, config: plan.procedures.a.config };
  const inputs: any[] = plan.nodes.map((node) => showEnvMarks(evaluate(node.input, scope), plan.env));
  return inputs.map(({ url, actions }) => url ?? actions[0].open);
}

test.each([
  ['/send?to={{ input }}&n=1', 'ann+news@a.example', '/send?to=ann%2Bnews@a.example&n=1'],
  ['/send?text={{ input }}', '5% on R&D #1&to=bob', '/send?text=5%25 on R%26D %231%26to=bob'],
  ['/find?q=from:{{ input }}', 'a&b', '/find?q=from:a%26b'],
  ['/send?text={{ urlEncode(input) }}', 'R&D', '/send?text=R%26D'],
  ['/tags/{{ input }}', 'C#', '/tags/C%23'],
  ['/pages/{{ input }}/comments', 'Why?', '/pages/Why%3F/comments'],
  ['/repos/{{ input }}/issues', 'ann/news', '/repos/ann/news/issues'],
  ['/files/{{ input }}.txt', '', '/files/.txt'],
  ['/items{{ input }}', '?a=1&b=2', '/items?a=1&b=2'],
  ['/items?{{ input }}', 'a=1&b=2', '/items?a=1&b=2'],
  ['/items?a=1{{ input }}', '&b=2', '/items?a=1&b=2'],
  ['/${AREA}/items?key={{ config.key + input }}', '&', '/${AREA}/items?key=${KEY}%26'],
])('%s with %s', async (path, input, expected) => {
  expect(await urlsOf(`https://a.example${path}`, input)).toEqual(Array(2).fill(`https://a.example${expected}`));
});

test('a value may bring the start of the address', async () => {
  expect(await urlsOf('{{ input }}/a', 'https://a.example/#')).toContain('https://a.example/#/a');
});

test.each(['..', '../bob', 'x/%2E%2e/../bob', '..\\bob'])('%s cannot lead out of a path', async (input) => {
  await expect(urlsOf('https://a.example/users/{{ input }}/mail', input)).rejects.toThrow('leads to another address');
});
