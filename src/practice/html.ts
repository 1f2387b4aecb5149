/** Text that is already markup. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | number | false | undefined | Part[];

/** Escapes every part that is not itself `Html`. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((markup, text, index) => markup + render(parts[index - 1]) + text));
}

function render(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(render).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param bundle The name of the script and style sheet that bring the page to life. */
export function layout(title: string, body: Html, bundle?: 'x' | 'linkedin'): Html {
  return html`<!doctype html>
    <meta charset="utf-8">
    <title>${title}</title>
    <link rel="icon" href="data:,">
    <link rel="stylesheet" href="/assets/common.css">
    ${bundle && html`<link rel="stylesheet" href="/assets/${bundle}.css"><script defer src="/assets/${bundle}.js"></script>`}
    <div class="banner">A pawl practice site. Everything here is made up and stays on this computer.</div>
    ${body}`;
}
