// Helpers for the page scripts, which run in the browser.

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function find(selector: string, within: ParentNode = document): HTMLElement {
  const found = within.querySelector<HTMLElement>(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return found;
}

export function showToast(attributes: Record<string, string>, ...children: Child[]): void {
  document.querySelector('.toast')?.remove();
  document.body.append(element('div', { class: 'toast', role: 'alert', ...attributes }, ...children));
}

/** Makes the browser ask "Leave site?" while there is a draft. */
export function guardDraft(hasDraft: () => boolean): void {
  addEventListener('beforeunload', (event) => {
    if (hasDraft()) event.preventDefault();
  });
}

/** If the site answers with its login page, the tab goes there and this never settles. */
export async function post(path: string, body: BodyInit, leaving?: () => void): Promise<Response> {
  const response = await fetch(path, { method: 'POST', body });
  if (!response.redirected) return response;
  leaving?.();
  location.assign(response.url);
  return new Promise(() => {});
}
