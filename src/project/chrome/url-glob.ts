/**
 * `*` stands for any text without a slash, `**` (or a leading `*`) for any text, and `{a,b}` for either. A glob
 * that starts with `/` is matched from the path on. The query and the fragment may be left out of a glob.
 */
export function matchesUrl(glob: string, url: string): boolean {
  const subject = glob.startsWith('/') ? url.replace(/^[^/]*\/\/[^/]*/, '') : url;
  const pattern = new RegExp(`^${toPattern(glob.replace(/^\*+/, '**'))}$`);
  // A glob that asks for no query must not find its text in one, as in `/search?q=/login`.
  if (!/[?#=]/.test(glob)) return pattern.test(subject.replace(/[?#].*/, ''));
  return [subject, subject.replace(/#.*/, ''), subject.replace(/(#.*)\?.*/, '$1')].some((form) => pattern.test(form));
}

function toPattern(glob: string): string {
  return glob.replace(/\*\*+|\*|\{[^{}]*\}|[.+?^$()|[\]{}\\]/g, (token) => {
    if (token === '*') return '[^/]*';
    if (token.startsWith('**')) return '.*';
    return token.length === 1 ? `\\${token}` : `(?:${token.slice(1, -1).split(',').map(toPattern).join('|')})`;
  });
}
