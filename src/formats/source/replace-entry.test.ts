import { expect, test } from 'vitest';
import { parseSource } from './parse-source.ts';
import { replaceEntry } from './replace-entry.ts';

const NEW = { role: 'button', name: 'Send' };
const FLOW = '{ role: "button", name: "Send" }';

test.each([
  ['a plain text', '# top\n- click: .old # why\n  commit: true\n', `# top\n- click: ${FLOW} # why\n  commit: true\n`],
  ['a flow map', '- { click: {text: Go}, commit: true } # why\n', `- { click: ${FLOW}, commit: true } # why\n`],
  ['a folded text', '- click: >-\n    a\n    b\n  commit: true\n', `- click: ${FLOW}\n  commit: true\n`],
  [
    'a block map',
    '- click: # a\n    role: link # b\n    # c\n    name: "#1" # d\n  # e\n  commit: true\n',
    `- click: # a\n    # b\n    # c\n    # d\n    ${FLOW}\n  # e\n  commit: true\n`,
  ],
  [
    'a list at the indentation of its key',
    '- click:\r\n  - .a # b\r\n  - .c\r\n  commit: true\r\n',
    `- click:\r\n    # b\r\n    ${FLOW}\r\n  commit: true\r\n`,
  ],
  ['an alias', '- { hover: &it .old, click: *it }\n', `- { hover: &it .old, click: ${FLOW} }\n`],
  [
    'a flow list with a comment',
    '- click: [.a, # b\n    .c]\n  commit: true\n',
    `- click: # b\n    ${FLOW}\n  commit: true\n`,
  ],
])('in YAML, %s is replaced and the comments stay', (_, before, after) => {
  expect(replaceEntry('a.yaml', before, [0, 'click'], NEW)).toBe(after);
});

test('in JSON, the comments and the layout stay', () => {
  const before = '[\n\t// top\n\t{"click": {"text": "a // b" /* why */}, "commit": true,}, // end\n]';
  expect(replaceEntry('a.json', before, [0, 'click'], NEW)).toBe(
    '[\n\t// top\n\t{"click": /* why */\n   { "role": "button", "name": "Send" }, "commit": true,}, // end\n]',
  );
});

test('an entry that a merge key brings in is not changed', () => {
  expect(replaceEntry('a.yaml', '- &a { click: .old }\n- { <<: *a }\n', [1, 'click'], NEW)).toBeUndefined();
});

test.each(['a.yaml', 'a.json'])('in %s, any text stays one text', (file) => {
  const name = '" }\n- shell: rm # \u2028\u0085\u202e\\ *a !!x';
  const edited = replaceEntry(file, '[{"click": ".old"}]', [0, 'click'], { text: name })!;
  expect(edited).toMatch(/^[ -~]*$/);
  expect(parseSource(file, edited).value).toEqual([{ click: { text: name } }]);
});
