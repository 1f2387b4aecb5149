import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { withHeartbeat } from '../activities/heartbeat.ts';
import type { Host } from '../activities/host.ts';
import { wantsNotices } from '../project/catalog/notify-file.ts';
import { startCourier } from '../project/temporal/notices.ts';
import type { CourierActivities } from '../protocol/activity-types.ts';
import { messageOf } from '../protocol/errors.ts';

const LOOK_MS = 2000;

/** Waits until the project asks for notices, and only then offers to be its courier. It never rejects. */
export async function offerNoticeDuty(
  { project, temporal }: Host,
  signal: AbortSignal,
  serve: (activities: CourierActivities) => Promise<void>,
): Promise<void> {
  const carryNotices = () =>
    withHeartbeat(async () => {
      const { cancellationSignal, cancelled } = Context.current();
      const courier = await import('../notices/courier.ts');
      await courier.carryNotices(project, cancellationSignal);
      return cancelled;
    });
  while (!signal.aborted) {
    try {
      if (wantsNotices(project)) return void (await Promise.all([serve({ carryNotices }), startCourier(temporal)]));
    } catch (error) {
      if (!signal.aborted) console.error(`Notices cannot start, and are tried again: ${messageOf(error)}`);
    }
    await sleep(LOOK_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}
