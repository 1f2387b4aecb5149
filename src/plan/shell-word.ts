/** Quotes text for a command that a person will paste into a shell. */
export function shellWord(text: string): string {
  return /^\w[\w./:@-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
