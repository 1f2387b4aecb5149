import { RE2JS } from 're2js';
import { messageOf } from '../../../protocol/errors.ts';
import { ExpressionError, quote } from './expression-error.ts';
import { memoize } from './memoize.ts';

/** RE2, as CEL prescribes: it matches in linear time, so its work can be counted ahead. */
export const compileRegex = memoize((pattern) => {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    const reason = messageOf(error).replace('error parsing regexp: ', '');
    throw new ExpressionError(
      `The regex ${quote(pattern)} is not valid: ${reason}. The syntax is RE2's, without lookaround or backreferences.`,
    );
  }
});
