const SAFE = /^[\w@%+:,./][\w@%+=:,./#-]*$|^--?[\w-]*$/;
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}]/u;

/** A command to copy into a shell, where each word arrives as it is given here. */
export function shellCommand(...words: string[]): string {
  return words.map(quote).join(' ');
}

function quote(word: string): string {
  if (SAFE.test(word)) return word;
  if (!UNPRINTABLE.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  const asBytes = (char: string) => Buffer.from(char).toString('hex').replace(/../g, '\\x$&');
  return `$'${word.replace(/[\p{Cc}\p{Bidi_Control}'\\!]/gu, asBytes)}'`;
}
