/* Tells a login page on a site of which pawl has been told nothing. */

const LOGIN_WORD = '(wp-)?(log|sign)[_-]?(in|on)';
const LOGIN_PATH = new RegExp(String.raw`/(${LOGIN_WORD}|sso|sessions?/new|oauth2?/authorize)(\.\w+)?(/|$)`, 'i');
const LOGIN_QUERY = new RegExp(`[?&](do|action|page)=${LOGIN_WORD}(&|$)`, 'i');
/** These end on a login page when they have worked. */
const ACCOUNT_PATH = /(log|sign)[_-]?(out|off|up)|regist|password/i;

export function isLoginUrl(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { pathname, search } = new URL(url);
  return LOGIN_PATH.test(pathname) || LOGIN_QUERY.test(search);
}

export const asksForPassword = (html: string) => /<input\s[^<>]*type=["']?password/i.test(html);

/** Whether a write to this URL is itself about logging in or out, so that a login page is a fair answer to it. */
export function concernsLogin(url: string): boolean {
  return isLoginUrl(url) || (URL.canParse(url) && ACCOUNT_PATH.test(new URL(url).pathname + new URL(url).search));
}
