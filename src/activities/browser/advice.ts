/** The next step, for those failures whose words are Playwright's or Chrome's and give none. */
const ADVICE: [failure: RegExp, advice: string][] = [
  [/Unknown key:/, 'A press takes one key, spelled as in Enter, ArrowDown or Control+a. For text, use "fill".'],
  [/Download is starting/, 'That address is a file. Use "download" with "saveTo".'],
  [/did not find some options/, 'The list has no option with that value or label. A "snapshot" of it shows them.'],
  [/Element is not an <input>/, 'Target the field itself. For a <select>, use "select".'],
  [/Element is not a <select>/, 'For a list that the page draws itself, click it and then click the option.'],
  [
    /is not a valid selector|while parsing css selector/,
    'To find an element by its words, use {text} or {role, name}. A URL must be whole, with its https://.',
  ],
  [
    /intercepts pointer events(?![\s\S]*(performing|action done))/,
    "Another element covers it: see the call log. Close that first, or click it if it is the control's label.",
  ],
];

export const adviceFor = (failure: string): string[] =>
  ADVICE.filter(([pattern]) => pattern.test(failure)).map(([, advice]) => advice);
