import { expect, test } from 'vitest';
import { addComponent, changeComponent, changeId, removeComponent } from './flow-edits.ts';
import { parseFlow, withName, writeFlow } from './flow-text.ts';

const text = JSON.stringify({
  owner: 'me',
  components: [
    { type: 'dialog', id: 7, colour: 'red' },
    { type: 'dialog', base_prompt: 'Old' },
    { type: 'logic', id: 3, goto_true: 7 },
  ],
});
const flow = parseFlow(text)!;

test('gotos follow an id, also one that was left out as 0, and unknown keys stay', () => {
  expect(JSON.parse(writeFlow(text, changeId(changeId(flow, 2, 9), 0, 5)))).toEqual({
    owner: 'me',
    components: [
      { type: 'logic', id: 3, goto_true: 9, goto_false: 5 },
      { type: 'dialog', id: 5, base_prompt: 'Old' },
      { type: 'dialog', id: 9, colour: 'red' },
    ],
  });
});

test('gotos stay with the twin of a repeated id', () => {
  const twins = { components: [...flow.components, { type: 'dialog', id: 7 }] };
  expect(changeId(twins, 3, 8).components[1]).toMatchObject({ goto_true: 7 });
});

test('a new component takes the highest id + 1, and a deleted one hands its gotos to the next', () => {
  const longer = addComponent(flow, 'dialog');
  expect(removeComponent(longer, 2).components.slice(1)).toMatchObject([{ id: 3, goto_true: 8 }, { id: 8 }]);
});

test.each(['{', '[]', '{"components": [1]}', '{"components": [{"id": "a"}]}', '{"components": [{"id": 1, "id": 2}]}'])(
  '%s is left to the text editor',
  (text) => {
    expect(parseFlow(text)).toBeUndefined();
  },
);

test('an edit leaves every other character as it was typed', () => {
  const lines = (...components: string[]) =>
    `{\n\t"owner": 1900000000000000035,\n\t"components": [\n\t\t${components.join(',\n\t\t')}\n\t]\n}`;
  const [first, second] = ['{ "type": "dialog", "rate": 1.10, "prompt": "\\u00e9" }', '{ "type": "dialog", "id": 1 }'];
  const typed = lines(first, second);
  const read = parseFlow(typed)!;
  expect(writeFlow(typed, changeComponent(read, 0, { prompt: 'New' }))).toBe(
    lines(first.replace('\\u00e9', 'New'), second),
  );
  expect(writeFlow(typed, changeId(read, 0, 5))).toBe(lines(second, first.replace(' }', ', "id": 5 }')));
  expect(writeFlow(typed, removeComponent(read, 1))).toBe(lines(first));
  const added = '{\n\t\t\t"type": "dialog",\n\t\t\t"id": 2,\n\t\t\t"mode": "Build",\n\t\t\t"prompt": ""\n\t\t}';
  expect(writeFlow(typed, addComponent(read, 'dialog'))).toBe(lines(first, second, added));
  expect(withName(typed, 'a')).toBe(typed.replace(']\n', '],\n\t"name": "a"\n'));
});

test.each(['{}', '{"components":null}', '{\n  "components": []\n}\n'])(
  '%j takes a first component, and loses it',
  (empty) => {
    const one = writeFlow(empty, addComponent(parseFlow(empty)!, 'dialog'));
    expect(JSON.parse(one).components).toMatchObject([{ id: 0 }]);
    expect(JSON.parse(writeFlow(one, removeComponent(parseFlow(one)!, 0)))).toEqual({ components: [] });
  },
);
