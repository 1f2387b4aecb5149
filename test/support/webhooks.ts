import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { Pawl } from '../../dist/client/index.js';
import { eventually } from './eventually.ts';
import type { TestProject } from './project.ts';
import type { Site } from './site.ts';

export const SECRET = `whsec_${btoa('only for these tests')}`;

/** The headers of Standard Webhooks, made as its specification says and without pawl's library. */
export function signed(id: string, body: string, { secret = SECRET, at = Date.now() } = {}) {
  const timestamp = String(Math.floor(at / 1000));
  const key = Buffer.from(secret.replace('whsec_', ''), 'base64');
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

export async function send(url: string, body: string, headers: Record<string, string>) {
  const reply = await fetch(url, { method: 'POST', body, headers });
  return { status: reply.status, ...((await reply.json()) as any) };
}

/**
 * Sends each of `count` events twice, and again after any error, while pawl's processes are killed in turn. The
 * workflow runs `concurrency` at a time, so most of its events are queued when a kill comes.
 */
export async function sendThroughKills(project: TestProject, pawl: Pawl, site: Site, count: number, kills: number) {
  project.define({
    id: 'storm',
    on: { webhook: { secret: '${HOOK_SECRET}', signature: 'standard' } },
    concurrency: 4,
    // A harmless step runs again if it is cut off, so each run tells which execution it is part of.
    steps: [{ http: { url: `${site.url}/storm?n={{ input.json.n }}&run={{ run.id }}&at={{ run.startedAt }}` } }],
  });
  const url = (await pawl.schedules.apply(['storm']))[0]!.url!;
  const victims = [['worker'], ['server'], ['supervisor', 'worker', 'server']] as const;
  let errors = 0;
  async function deliver(n: number): Promise<string> {
    for (const body = JSON.stringify({ n }); ; await sleep(200)) {
      const answer = await send(url, body, signed(`event-${n}`, body)).catch(() => undefined);
      if (answer?.status === 202) return answer.runId;
      expect([undefined, 429, 503]).toContain(answer?.status);
      errors++;
    }
  }
  async function kill(turn: number): Promise<void> {
    await project.kill(...victims[turn % victims.length]!);
    await project.up();
  }

  const runIds = new Set<string>();
  const share = Math.ceil(count / kills);
  for (let turn = 0; turn < kills; turn++) {
    let killing: Promise<void> | undefined;
    let next = turn * share;
    const end = Math.min(count, next + share);
    const sender = async () => {
      while (next < end) {
        const n = next++;
        const first = deliver(n);
        // Half of the repeats race their first delivery.
        if (n % 2) await first;
        if (n >= end - share / 2) killing ??= kill(turn);
        const [once, again] = await Promise.all([first, deliver(n)]);
        expect(again).toBe(once);
        runIds.add(once);
      }
    };
    await Promise.all([sender(), sender(), sender()]);
    await killing;
  }

  expect(runIds.size).toBe(count);
  const hasEnded = async () => (await pawl.status('storm')).state.runCount >= count;
  await eventually(hasEnded, { timeoutMs: 90_000 + count * 3000, intervalMs: 1000 });
  const executions = new Map(site.received('/storm').map(({ query }) => [`${query.run} ${query.at}`, Number(query.n)]));
  expect([...executions.values()].sort((a, b) => a - b)).toEqual([...Array(count).keys()]);
  expect((await pawl.schedules.list()).find(({ id }) => id === 'storm')).toMatchObject({ fired: count, queued: 0 });
  return { errors };
}
