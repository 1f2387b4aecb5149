/** The loopback names, with any port, so that a page can be reached through a tunnel. No one else can own these names. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Why a request to `what` is not from its own page or a program on this machine; undefined if it is. */
export function foreignness(
  what: string,
  { host = '', origin }: { host?: string; origin?: string },
): string | undefined {
  // Another site can point its own name at this machine, but it cannot change the name that the browser sends.
  if (!OWN_HOST.test(host)) return `${what} answers only as 127.0.0.1 or localhost.`;
  if (origin !== undefined && origin !== `http://${host}`) return `${what} answers only its own page.`;
  return undefined;
}
