import { useEffect, useState } from 'react';
import { LIVE_MS, useRead } from '../api.ts';
import { linkTo } from '../routes.ts';
import { useKeys } from '../use-keys.ts';
import { type Waiting, waitingIn } from './waiting.ts';

export type Row = Waiting & { isGone: boolean };

/** The choice lies in the address, so it outlasts a reload. It adds nothing to the history. */
export const choose = (id: string) => location.replace(linkTo('inbox', id));

/**
 * The inbox's rows, and the one that is chosen. While the view is open no row moves or goes, and only the user changes
 * the choice. So a key or a click that was meant for one item cannot land on another.
 */
export function useLine(chosen: string | undefined) {
  const { data, error, isFetchedAfterMount: isFresh } = useRead('overview', {}, { every: LIVE_MS });
  const [known, setKnown] = useState({ of: undefined as typeof data, rows: [] as Row[] });
  if (data && data !== known.of) setKnown({ of: data, rows: updated(known.rows, waitingIn(data.workflows)) });
  const { rows } = known;
  const place = rows.findIndex(({ id }) => id === chosen);
  const first = rows.find(isThere);

  // To open the inbox is to choose what is first in it. What arrives later is not chosen by that.
  const [isOpening, setOpening] = useState(true);
  useEffect(() => {
    if (!isOpening || !(first || isFresh)) return;
    setOpening(false);
    if (first && chosen === undefined) choose(first.id);
  }, [isOpening, first, isFresh, chosen]);

  const after = rows.slice(place + 1).find(isThere);
  const before = rows.slice(0, Math.max(0, place)).findLast(isThere);
  const current = rows[place];
  const next = after ?? before;
  const down = current?.isGone ? next : after;
  useKeys({ j: () => down && choose(down.id), k: () => before && choose(before.id) });
  return { rows, current, next, error, isLoading: !data || (chosen !== undefined && !current && !isFresh) };
}

const isThere = ({ isGone }: Row) => !isGone;

function updated(rows: Row[], waiting: Waiting[]): Row[] {
  const all = new Map<string, Row>(rows.map((row) => [row.id, { ...row, isGone: true }]));
  for (const each of waiting) all.set(each.id, { ...each, isGone: false });
  return [...all.values()];
}
