import { describeControl, type PageControl } from './controls.ts';
import { ancestorsOf } from './elements.ts';
import { listAround, type PageList } from './lists.ts';
import type { Naming } from './name-element.ts';
import { isControl } from './roles.ts';

export interface Picked {
  control: PageControl;
  list?: PageList;
}

/** Kept on the document as pawl's own world sees it, since each call brings this code afresh. */
type Watched = Document & { pawlPicker?: { paused: boolean; picked?: Picked } };

const PRESSES = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick'];
const OUTLINE = { outline: '2px solid #e8590c', outlineOffset: '-2px' };

/** From the first call on, a click picks an element and does not reach the page. Yields what has been picked. */
export function awaitPick(naming: Naming): Picked | null {
  const watched: Watched = document;
  watched.pawlPicker ??= startPicker(naming);
  return watched.pawlPicker.picked ?? null;
}

function startPicker(naming: Naming) {
  const picker: NonNullable<Watched['pawlPicker']> = { paused: false };
  let outline: Animation | undefined;
  const listen = <Heard extends Event>(type: string, hear: (event: Heard) => void) =>
    window.addEventListener(type, (event) => event.isTrusted && hear(event as Heard), { capture: true });

  listen('keydown', ({ key }: KeyboardEvent) => {
    if (key !== 'F2') return;
    picker.paused = !picker.paused;
    outline?.cancel();
  });
  listen('pointerover', (event) => {
    outline?.cancel();
    if (!picker.paused) outline = aimOf(event)?.animate([OUTLINE, OUTLINE], { duration: 1, fill: 'forwards' });
  });
  for (const type of PRESSES) {
    listen(type, (event) => {
      if (picker.paused) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      const aim = type === 'pointerdown' && aimOf(event);
      if (aim) picker.picked ??= { control: describeControl(aim, naming), list: listAround(aim) };
    });
  }
  return picker;
}

/** The control under the pointer, and not its icon, its label or a line of its text. */
function aimOf(event: Event): Element | undefined {
  const [inner] = event.composedPath();
  if (!(inner instanceof Element)) return undefined;
  const line = [inner, ...ancestorsOf(inner)];
  const aim = line.find((one) => isControl(one) || one.matches('label')) ?? line.find((one) => !one.matches('svg *'));
  return (aim instanceof HTMLLabelElement && aim.control) || aim;
}
