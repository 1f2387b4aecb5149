import { eventually } from '../support/eventually.ts';
import { startNtfy } from '../support/ntfy.ts';
import { SECRET, send } from '../support/webhooks.ts';
import type { Stage, Takes } from './stage.ts';

/** A notice has buttons only on a topic that looks random. */
const TOPIC = 'pawl-a1b2c3d4e5f6g7h8';

/** Webhooks whose drafts are approved through notices, a watched folder, and a schedule. */
export async function playEventScenes({ project, ledger, pawl, succeeds, oneOf }: Stage): Promise<Takes> {
  const firstRunOf = (id: string) => eventually(async () => (await pawl.history(id))[0] ?? false);
  const ntfy = await startNtfy();

  try {
    project.write('.env', `HOOK_SECRET=${SECRET}\n`);
    project.write('config/notify.json', { ntfy: { url: `${ntfy.url}/${TOPIC}` } });
    const on = { webhook: { secret: '${HOOK_SECRET}' } };
    project.define({ id: 'hooked', on, concurrency: 1, steps: [{ approve: { text: 'Draft {{ input.text }}' } }] });
    const [{ url = '' } = {}] = await pawl.schedules.apply(['hooked']);
    const keys = ['first', 'queued'];
    for (const key of keys) await send(url, key, { authorization: `Bearer ${SECRET}`, 'idempotency-key': key });
    for (const key of keys) {
      const asks = ({ message, actions }: any) => actions && message.includes(`Draft ${key}`);
      await ntfy.press(await eventually(async () => (await ntfy.messages(TOPIC)).find(asks) ?? false), 'Approve');
      await succeeds({ runId: `hooked/hook-${key}` });
    }

    const files = { path: 'in/*.txt', settle: '1s' };
    project.define({ id: 'watched', on: { files }, steps: [{ read: { path: '{{ input.path }}' } }] });
    await pawl.schedules.apply(['watched']);
    project.write('in/new.txt', 'Just arrived.');
    const watched = await succeeds(firstRunOf('watched'));
    await pawl.schedules.remove('watched');

    project.define({ id: 'timed', schedule: { every: '2s' }, steps: [{ write: { path: 'timed.txt', text: 'Now.' } }] });
    await pawl.schedules.apply(['timed']);
    const scheduled = await succeeds(firstRunOf('timed'));
    await pawl.schedules.remove('timed');

    return {
      'run-queued': 'hooked/hook-queued',
      'run-watched': watched,
      'run-scheduled': scheduled,
      slot: `pawl:slot/${scheduled}`,
      queue: 'pawl:queue/hooked',
      listeners: [ledger, await oneOf('pawl:listeners', ledger)],
      notice: await oneOf('pawl:notice'),
      courier: 'pawl:courier',
      lines: 'pawl:lines',
    };
  } finally {
    await ntfy.close();
  }
}
