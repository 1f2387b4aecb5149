import { startCdpProxy, startChrome } from '../chrome.ts';
import { type Board, type Mishap, startBoard } from './board.ts';
import { type Moment, partsOf, type Style } from './deck.ts';

/** One kind of step that is run again and again, with a site and, if it needs one, a browser of its own. */
export interface Lane {
  id: string;
  style: Style;
  board: Board;
  browser?: Awaited<ReturnType<typeof startBrowser>>;
  /** Its open run. */
  runId?: string;
}

export async function startLane(
  index: number,
  style: Style,
  interfere: (lane: Lane, moment: Moment) => Promise<Mishap | undefined>,
): Promise<Lane> {
  const [guard, via] = partsOf(style);
  const lane: Lane = {
    id: `${guard}-${via}-${index}`,
    style,
    board: await startBoard((moment) => interfere(lane, moment)),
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
