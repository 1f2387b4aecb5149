/** Cuts a text to about `max` characters: its head and its tail, with a note between them. */
export function shorten(
  text: string,
  max: number,
  note = (cut: string) => `${cut.length} characters left out`,
): string {
  if (text.length <= max) return text;
  const head = text.slice(0, Math.ceil(max * 0.7)).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - Math.floor(max * 0.3)).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[${note(text.slice(head.length, text.length - tail.length))}]\n${tail}`;
}
