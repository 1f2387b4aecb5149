import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectAt } from '../../project/folder/project.ts';
import { schedulesOf } from './declared.ts';
import type { Declared, Trigger } from './trigger.ts';

/** A kind of trigger that a definition declares under `config`, and that is applied to a map. */
function kindUnder(key: string) {
  const applied = new Map<string, string>();
  const paused = new Set<string>();
  const settingOf = ({ definition }: any) => definition?.config?.[key];
  const declared: Declared<string> = {
    kind: 'schedule',
    meaning: { active: 'It runs.', paused: 'It waits.', stopped: 'It waits.' },
    isWrittenIn: (entry) => settingOf(entry) !== undefined,
    settingOf,
    whyNone: () => `It has no ${key}.`,
    inWords: (setting) => `${key} ${setting}`,
    ids: async () => [...applied.keys()],
    async read(_, id) {
      const setting = applied.get(id);
      const status = async (): Promise<any> => ({ id, when: key, state: paused.has(id) ? 'paused' : 'active' });
      return setting === undefined ? undefined : { setting, paused: paused.has(id), status };
    },
    put: async (_, id, setting) => void applied.set(id, setting),
    remove: async (_, id) => void applied.delete(id),
    setPaused: async (_, id, is) => void (is ? paused.add(id) : paused.delete(id)),
  };
  return { applied, paused, trigger: { declared } as Trigger };
}

test('the schedule commands serve every kind of trigger that a definition declares', async () => {
  const root = mkdtempSync(join(tmpdir(), 'pawl-declared-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'definitions'));
  const define = (id: string, config: object) =>
    writeFileSync(join(root, `definitions/${id}.json`), JSON.stringify({ config, steps: [{ exec: ['true'] }] }));
  const session: any = { project: projectAt(root), look: (work: any) => work({}), use: (work: any) => work({}) };
  session.despiteStandby = (work: any) => work(session);
  const [hooks, files] = [kindUnder('hook'), kindUnder('files')];
  const schedules = schedulesOf(session, [hooks.trigger, files.trigger]);
  const apply = async (...named: string[]) =>
    (await schedules.apply(named)).map(({ id, change, to, reason }) => `${id} ${change}: ${to ?? reason}`);

  define('both', { hook: 'a', files: 'b' });
  define('one', { files: 'c' });
  define('none', {});
  expect(await apply()).toEqual(['both created: hook a', 'both created: files b', 'one created: files c']);
  expect(await apply('none', 'one')).toEqual(['none skipped: It has no hook.', 'one unchanged: files c']);

  await schedules.pause('both');
  expect([[...hooks.paused], [...files.paused]]).toEqual([['both'], ['both']]);

  define('both', { files: 'd' });
  expect((await schedules.list()).map(({ id, when, outdated }) => [id, when, outdated])).toEqual([
    ['both', 'hook', true],
    ['both', 'files', true],
    ['one', 'files', false],
  ]);
  expect(await apply('both')).toEqual(['both removed: It has no hook.', 'both updated: files d']);

  await schedules.remove('one');
  expect([[...hooks.applied], [...files.applied]]).toEqual([[], [['both', 'd']]]);
});
