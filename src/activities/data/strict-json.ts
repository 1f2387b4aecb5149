import { type JSONVisitor, visit } from 'jsonc-parser';
import { explainJsonError } from '../../formats/source/read-json.ts';
import { parseExactly } from '../../protocol/exact-json.ts';
import type { Value } from '../../protocol/value.ts';

/** @throws Error with the line and the cause, which `JSON.parse` does not always tell. */
export function strictJson(text: string): Value {
  if (text.trim() === '') throw new Error('it is empty, not JSON.');
  try {
    return parseExactly(text);
  } catch (cause) {
    const onError: JSONVisitor['onError'] = (code, _offset, _length, line, column) => {
      const [what, hint] = explainJsonError(code);
      throw new Error(`it is not JSON at line ${line + 1}, column ${column + 1}: ${what}. ${hint}`, { cause });
    };
    visit(text, { onError }, { disallowComments: true });
    throw cause;
  }
}
