import type { OneTarget } from '../../locate.ts';
import { elementsIn } from '../elements.ts';
import { nameOf, roleOf } from '../roles.ts';
import { stableClasses } from '../stable-selectors.ts';
import { isSeen } from './parts.ts';

const CONTROL = 'a[href], button, input[type=submit], input[type=button], [role=button], [role=link]';
const NEXT_WORDS =
  /^((go to )?(the )?next( page| \d+| results)?|older( \w+)?|less recent|(load|show|see|view) more( \w+)?|more( results)?|weiter|nächste( seite)?|(page )?suivante?|siguiente|próxima|successiva|volgende|далее|次へ|下一页)$/i;
const NEXT_SIGN = /^[>›→❯]$/;
const NEXT_CLASS = /^((pag\w+|nav)[-_]+)?next([-_]?(page|link|btn|button))?$|^(load-?more|morelink)$/i;

/** The controls that lead to more rows of some list. */
export const nextControls = () => elementsIn().filter((element) => element.matches(CONTROL) && leadsOn(element));

function leadsOn(control: Element): boolean {
  if (!isSeen(control) || sendsForm(control)) return false;
  if (control.matches('[rel~=next]')) return true;
  const name = nameOf(control);
  const words = name.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
  if (/^more$/i.test(words)) return control.matches('a[href*="?"]');
  return words ? NEXT_WORDS.test(words) : NEXT_SIGN.test(name.trim()) || stableClasses(control).some(isNextClass);
}

const isNextClass = (name: string) => NEXT_CLASS.test(name);

/** The "Next" of a form that was filled in has an effect, which paging must not have. */
function sendsForm(control: Element): boolean {
  if (!(control instanceof HTMLButtonElement || control instanceof HTMLInputElement)) return false;
  const fields = control.form?.querySelectorAll('input:not([type=submit], [type=button]), textarea') ?? [];
  return control.type === 'submit' && control.form?.method === 'post' && [...fields].some(isSeen);
}

/** A target that finds the control on every page but the last, and never a row that is called "Next steps". */
export function nameNext(control: Element): OneTarget | undefined {
  if (control.matches('[rel~=next]')) return `${control.localName}[rel~=next]`;
  const mark = stableClasses(control).find(isNextClass);
  if (mark) return `${control.localName}.${mark}`;
  const [role, name] = [roleOf(control), nameOf(control)];
  return role && name ? { role, name, exact: true } : undefined;
}
