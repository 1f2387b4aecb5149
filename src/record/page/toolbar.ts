import type { Button } from '../messages.ts';
import { tell, view } from './channel.ts';

const SHOWN_LINES = 4;
const PROMPTS = { list: 'Click an item of the list to extract.', next: 'Click the control that shows more of it.' };
const STYLE = `
  :host { all: initial !important; }
  section { position: fixed; inset: auto auto 12px 12px; width: 290px; margin: 0; padding: 10px 12px; border: 0;
    border-radius: 10px; background: #1c1f26; color: #eef0f4; box-shadow: 0 4px 18px #0006; font: 13px/1.45 system-ui, sans-serif; }
  section.moved { inset: auto 12px 12px auto; }
  h1 { margin: 0; font: inherit; font-weight: 600; }
  h1::before { content: '●' / ''; margin-right: 6px; color: #ff5c5c; }
  ol { margin: 4px 0 0; padding: 0; list-style: none; color: #b4bbc8; }
  li { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
  p { margin: 6px 0 0; color: #ffd479; }
  p:empty { display: none; }
  footer { display: flex; gap: 6px; margin-top: 8px; }
  button { padding: 4px 10px; border: 0; border-radius: 6px; background: #3a404d; color: inherit; font: inherit; cursor: pointer; }
  button:last-child { margin-left: auto; background: #2f6fed; }`;

let host: HTMLElement | undefined;
let root: ShadowRoot;
let isMoved = false;

/** The page's scripts cannot look into the toolbar, and its events end before their listeners. */
export const isToolbar = (element: Element | undefined) => element !== undefined && element === host;

export function pressToolbar({ clientX, clientY }: MouseEvent): void {
  const button = root.elementFromPoint(clientX, clientY)?.closest('button')?.name;
  if (button === 'move') isMoved = !isMoved;
  else if (button) tell({ kind: 'button', button: button as Button });
  drawToolbar();
}

function make(tag: string, properties: object = {}, ...children: (Node | string)[]): HTMLElement {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function drawToolbar(): void {
  if (window !== window.top || !document.body) return;
  if (!host) {
    host = make('pawl-toolbar');
    root = host.attachShadow({ mode: 'closed' });
    root.adoptedStyleSheets = [new CSSStyleSheet()];
    root.adoptedStyleSheets[0]?.replaceSync(STYLE);
    setInterval(keepOnTop, 500);
  }
  const { lines, notice = '', picking } = view;
  const button = (name: Button | 'move', label: string) => make('button', { name, tabIndex: -1 }, label);
  const cancel = button('cancel', picking === 'next' ? 'Done' : 'Cancel');
  root.replaceChildren(
    make(
      'section',
      { popover: 'manual', className: isMoved ? 'moved' : '' },
      make('h1', {}, `pawl is recording: ${lines.length} ${lines.length === 1 ? 'action' : 'actions'}`),
      make('ol', {}, ...lines.slice(-SHOWN_LINES).map((line) => make('li', {}, line))),
      make('p', {}, picking ? PROMPTS[picking] : notice),
      make(
        'footer',
        {},
        picking ? cancel : button('extract', 'Extract'),
        button('undo', 'Undo'),
        button('move', 'Move'),
        button('finish', 'Finish'),
      ),
    ),
  );
  keepOnTop();
}

/** All that lies outside a modal dialog takes no clicks, and a page may clear its document. */
function keepOnTop(): void {
  const parent = document.querySelector(':modal') ?? document.documentElement;
  if (host && host.parentNode !== parent) parent.append(host);
  root.querySelector<HTMLElement>('section:not(:popover-open)')?.showPopover();
}
