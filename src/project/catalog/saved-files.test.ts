import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { raymondLab } from '../../../test/support/raymond-lab.ts';
import { stepContext } from '../../../test/support/step-context.ts';
import { readPrices } from '../../activities/llm/prices.ts';
import { formatProblem } from '../../formats/problem.ts';
import { readTargets } from '../chrome/browser-targets.ts';
import { dotEnvWarnings, withDotEnv } from '../folder/dot-env.ts';
import { findDefinition, loadPlan } from './catalog.ts';
import { openScope } from './raymond/open-scope.ts';

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

function projectWith(files: Record<string, string | Uint8Array>, folder = 'project') {
  const root = join(stepContext().cwd, folder);
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), content);
  }
  return { root, stateDir: join(root, '.pawl') };
}

const refuse = (problem) => {
  throw new Error(formatProblem(problem));
};
const planOf = (id: string) => (project) => loadPlan(project, findDefinition(project, id), refuse);
const steps = [{ exec: ['echo', 'café'] }];
const pipeline = {
  pipeline_id: 'a',
  entry_point: 'n',
  nodes: [{ node_id: 'n', prompt_template: 'Go.', output_fields: ['report'] }],
};

/** Each file as it is when clean, what pawl makes of it, and the other files that this takes. */
const FILES: [file: string, text: string, read: (project) => unknown, others?: Record<string, string>][] = [
  ['definitions/a.json', json({ steps }), planOf('a')],
  ['definitions/a.yaml', 'steps:\n  - shell: |\n      echo café\n      echo two\n', planOf('a')],
  ['Flow/a.Flow.json', json({ components: [{ type: 'dialog', id: 0, mode: 'Build', prompt: 'café' }] }), planOf('a')],
  ['config/a.json', json({ a: 'café' }), planOf('a'), { 'definitions/a.json': json({ config: { a: '' }, steps }) }],
  [
    'config/browser-targets.json',
    json({ targets: { x: { cdpPort: 1, profile: '/café' } } }),
    (at) => readTargets(at, {}),
  ],
  ['config/models.json', json({ café: { input: 1, output: 2 } }), (at) => [...readPrices(at)]],
  ['profiles/default.yaml', 'llm:\n  model: café\n', planOf('a'), { 'definitions/a.json': json(pipeline) }],
  ['a/START.md', '---\nmodel: m\n---\ncafé\ntwo\n', ({ root }) => openScope(join(root, 'a')).read('START.md')],
  ['.env', 'A=café\nB="one\ntwo"\n', (at) => [dotEnvWarnings(at).map(refuse), withDotEnv(at, {})]],
];

const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const isJson = (file: string) => file.endsWith('.json');

const SAME: Record<string, (text: string, file: string) => string | Buffer> = {
  'a BOM': (text) => `\ufeff${text}`,
  CRLF: crlf,
  'UTF-16 and CRLF, as PowerShell writes it': (text) => utf16(`\ufeff${crlf(text)}`),
  'big-endian UTF-16': (text) => utf16(`\ufeff${text}`).swap16(),
  'comments and trailing commas': (text, file) =>
    isJson(file)
      ? text.replace('{\n', '{ /* a */ // b\n').replace(/\n( *[}\]])/g, ',\n$1')
      : text.replace(/(steps:|llm:|model: m|A=café)\n/, '$1 # a\n'),
};

describe.each(FILES)('%s', (file, text, read, others) => {
  const readAs = (content: string | Buffer, folder?: string) =>
    read(projectWith({ ...others, [file]: content }, folder));

  test('reads the same however it was saved, and wherever', () => {
    const clean = readAs(text);
    expect(JSON.stringify(clean)).toContain('café');
    for (const [how, save] of Object.entries(SAME)) expect(readAs(save(text, file)), how).toEqual(clean);
    for (const form of ['NFC', 'NFD']) expect(readAs(text, 'my projét'.normalize(form)), form).toEqual(clean);
  });

  test('is not misread without a word', () => {
    expect(() => readAs(Buffer.from(text, 'latin1'))).toThrow(/not UTF-8.*Latin-1/);
    expect(() => readAs(utf16(text))).toThrow('UTF-16 without a byte order mark');
    if (isJson(file)) expect(() => readAs(text.replace(/"(.*?)"/, '“$1”'))).toThrow('curly quotes');
  });
});

test('curly quotes around YAML text are pointed out, and quotes within it are not', () => {
  const read = (text: string) => () => planOf('a')(projectWith({ 'definitions/a.yaml': `steps:\n  - shell: ${text}` }));
  expect(read('“echo one”')).toThrow(/a\.yaml:2:.*warning.*curly quotes/);
  for (const text of ['echo “one”', `'“echo”'`]) expect(read(text)).not.toThrow();
});

test('a name with an accent is found whether it is composed or not', () => {
  const project = projectWith({ [`definitions/${'café'.normalize('NFD')}.json`]: json({ steps }) });
  expect(findDefinition(project, 'café'.normalize('NFC')).id.normalize()).toBe('café');
});

test('a Raymond script runs however it was saved, in a folder and in an archive', async () => {
  const script = 'if true; then\n  echo "<result>café $(basename "$0")</result>"\nfi\n';
  const lab = await raymondLab({ 'START.sh': script });
  for (const content of [`\ufeff${crlf(script)}`, utf16(`\ufeff${script}`)]) {
    writeFileSync(lab.path('flow/START.sh'), content);
    writeFileSync(lab.path('flow.zip'), zipSync({ 'START.sh': Buffer.from(content) }));
    expect([await lab.result('flow'), await lab.result('flow.zip')]).toEqual(['café START.sh', 'café START.sh']);
  }
});

describe('.env', () => {
  test.each([
    ['export A=one', 'one'],
    ['  A = one  # note', 'one'],
    ['A="one # two" # note', 'one # two'],
    ['A=\'${B} "x"\'', '${B} "x"'],
    ['A="one\nnot a setting\n"', 'one\nnot a setting\n'],
    ['A= # later', ''],
    ['A=a=b==', 'a=b=='],
  ])('%j is read as it looks', (text, value) => {
    const project = projectWith({ '.env': text });
    expect([withDotEnv(project, {}), dotEnvWarnings(project)]).toEqual([{ A: value }, []]);
  });

  test.each([
    ['A=hush#2', 'cut at its #'],
    ['A=hush\nA=other', 'set again below'],
    ['A="C:\\hush\\new"', 'Windows path'],
    ['A=#hush', 'cut at its #'],
    ['A hush', 'sets nothing'],
    ['set A=hush', 'sets nothing'],
    ['$env:A="hush"', 'sets nothing'],
    ['A="hush', 'closing quote'],
    ['A="hush";', 'closing quote'],
    ['A=“hush”', 'curly quotes'],
    ['A=${HOME}/hush', 'not filled in'],
  ])('%j is warned of as a run starts, without its value', (text, cause) => {
    const start = () =>
      planOf('a')(projectWith({ '.env': `# note\n\n${text}\n`, 'definitions/a.json': json({ steps }) }));
    expect(start).toThrow(new RegExp(`^\\.env:3:1: warning: .*${cause}`));
    expect(start).not.toThrow('hush');
  });

  test('may be a Python environment', () => {
    expect(withDotEnv(projectWith({ '.env/pyvenv.cfg': '' }), {})).toEqual({});
  });
});
