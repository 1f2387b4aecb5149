import { inPage, type Matches } from '../../../project/chrome/in-page.ts';
import { bestEffort } from '../../../project/system/poll.ts';
import { frontOf } from '../own-tab.ts';
import { saveScreenshot } from '../report-failure.ts';
import type { RunningAction } from '../running-action.ts';

const PATIENCE_MS = 10_000;

/** Saves a picture of the page with the matches outlined, and yields its path. */
export async function markedScreenshot({ tab, context }: RunningAction, matches: Matches) {
  await inPage(matches, mark, true);
  const path = await bestEffort(saveScreenshot(frontOf(tab), context), PATIENCE_MS);
  await inPage(matches, mark, false);
  return path;
}

/** An animation draws the outline without changing the page. */
function mark(matches: Element[], isOn: boolean): void {
  const id = 'pawl-mark';
  const look = { outline: '4px solid #ff00aa', outlineOffset: '-2px', boxShadow: '0 0 0 8px #ff00aa55' };
  const shown = matches.map((match) =>
    match.checkVisibility() ? match : ((match as HTMLInputElement).labels?.[0] ?? match.parentElement ?? match),
  );
  if (isOn) shown[0]?.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  for (const element of shown) {
    if (isOn) element.animate([look, look], { id, duration: 60_000 });
    else for (const animation of element.getAnimations()) if (animation.id === id) animation.cancel();
  }
}
