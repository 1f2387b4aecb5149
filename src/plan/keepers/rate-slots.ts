import type { RateReply, RateRequest } from '../../protocol/ledger.ts';

export interface RateSlots {
  /** Reserved times in epoch milliseconds, earliest first. */
  slots: { token: string; at: number }[];
  /** The longest window that any step has asked about, as steps may share a name and differ in their limits. */
  keepMs?: number;
}

/** Long enough that a request repeated after a crash finds its slot. */
const LEAST_KEEP_MS = 600_000;

export function reserve(rate: RateSlots, request: RateRequest, now: number): [RateSlots, RateReply] {
  const { limit, token, giveBack } = request;
  if (giveBack)
    return [
      { ...rate, slots: rate.slots.filter((slot) => slot.token !== token) },
      { reserved: false, at: now },
    ];
  const own = rate.slots.find((slot) => slot.token === token);
  if (own) return [rate, { reserved: true, at: own.at }];

  const { max, perMs = 0, gapMs = 0, maxWaitMs } = limit;
  const keepMs = Math.max(rate.keepMs ?? LEAST_KEEP_MS, perMs, gapMs);
  const slots = rate.slots.filter(({ at }) => at > now - keepMs);
  const latest = slots.at(-1);
  const oldestInWindow = max === undefined ? undefined : slots.at(-max);
  const at = Math.max(now, latest ? latest.at + gapMs : now, oldestInWindow ? oldestInWindow.at + perMs : now);
  if (at - now > maxWaitMs) return [rate, { reserved: false, at }];
  return [
    { slots: [...slots, { token, at }], keepMs },
    { reserved: true, at, due: at === now },
  ];
}
