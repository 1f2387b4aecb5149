import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { stepContext } from '../../../../test/support/step-context.ts';
import { findHolder } from './find-holder.ts';
import { rewriteTargets } from './held-target.ts';

function projectWith(files: Record<string, string | Buffer>) {
  const { project } = stepContext();
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project.root, file)), { recursive: true });
    writeFileSync(join(project.root, file), text);
  }
  const rules: any = { file: 'a.yaml', path: ['steps', 0, 'browser'], files: ['a.yaml', 'b.yaml'] };
  const holderOf = (reference?: string) =>
    findHolder(project, rules, { action: 1, key: ['click'], reference: reference?.split('.') }, '#old');
  const rewrite = (holder: unknown, to: unknown) => rewriteTargets(project, [{ holder, from: '#old', to } as any]);
  return { holderOf, rewrite, read: (file: string) => readFileSync(join(project.root, file)) };
}

const CONFIG = 'config: {send: "#old"}';
const NAME = '{{ a }} ${B}';

test.each([
  ['config.send', { 'a.yaml': CONFIG }, 'a.yaml', '{{ a }} $${B}'],
  ['config.send', { 'a.yaml': CONFIG, 'config/a.json': '{"send": "#old"}' }, 'config/a.json', NAME],
  [
    'config.send',
    { 'a.yaml': CONFIG, 'b.yaml': 'steps: [{call: a, with: {send: "#old"}}]' },
    'b.yaml',
    "{{ '{' }}{ a }} $${B}",
  ],
  ['steps.site.send', { 'b.yaml': CONFIG }, 'b.yaml', '{{ a }} $${B}'],
  ['vars.send', { 'a.yaml': 'steps: [{set: {send: "#old"}}]' }, 'a.yaml', "{{ '{' }}{ a }} $${B}"],
])('%s is written where it is held, as text', (reference, files, file, spelled) => {
  const { holderOf, rewrite, read } = projectWith(files);
  rewrite(holderOf(reference), NAME);
  expect(String(read(file))).toBe(files[file].replace('#old', () => spelled));
});

test.each([
  ['an item', 'steps: [{each: [{with: {send: "#old"}, call: a}], steps: [{call: a, with: {send: "{{ item }}"}}]}]'],
  ['two callers', 'steps: [{call: a, with: {send: "#old"}}, {call: a, with: {send: "#old"}}]'],
  ["another definition's config", CONFIG],
])('a target from %s has no holder', (_, text) => {
  expect(projectWith({ 'a.yaml': 'steps: []', 'b.yaml': text }).holderOf('config.send')).toBeUndefined();
});

const STEP = 'steps:\r\n  - browser:\r\n      - click: "#old" # é\r\n';

test.each(['utf8', 'utf16le'] as const)('a file keeps its line ends and its encoding: %s', (encoding) => {
  const { holderOf, rewrite, read } = projectWith({ 'a.yaml': Buffer.from(`\ufeff${STEP}`, encoding) });
  const holder = holderOf();
  for (const _ of ['once', 'and again']) rewrite(holder, '#new');
  expect(read('a.yaml').toString(encoding)).toBe(`\ufeff${STEP.replace('old', 'new')}`);
});

test('a file that was edited meanwhile is left alone', () => {
  const edited = projectWith({ 'a.yaml': STEP.replace('old', 'mine') });
  const holder = projectWith({ 'a.yaml': STEP }).holderOf();
  expect(() => edited.rewrite(holder, '#new')).toThrow('Nothing changed: a.yaml no longer has "#old"');
  expect(String(edited.read('a.yaml'))).toContain('#mine');
});
