import { startCdpProxy, startChrome } from '../chrome.ts';
import type { Visit } from '../site.ts';
import { type Board, startBoard } from './board.ts';
import type { Moment, Via } from './deck.ts';

/** One definition that is run again and again, with a site and, if it needs one, a browser of its own. */
export interface Lane {
  id: string;
  via: Via;
  board: Board;
  browser?: Awaited<ReturnType<typeof startBrowser>>;
}

export async function startLane(
  id: string,
  via: Via,
  interfere: (lane: Lane, moment: Moment, visit: Visit) => Promise<boolean>,
): Promise<Lane> {
  const lane: Lane = {
    id,
    via,
    board: await startBoard((moment, visit) => interfere(lane, moment, visit)),
    browser: via === 'browser' ? await startBrowser() : undefined,
  };
  return lane;
}

export async function closeLane({ board, browser }: Lane): Promise<void> {
  await Promise.all([board.close(), browser?.proxy.close(), browser?.chrome.close()]);
}

async function startBrowser() {
  const chrome = await startChrome();
  return { chrome, proxy: await startCdpProxy(chrome.cdpPort) };
}
