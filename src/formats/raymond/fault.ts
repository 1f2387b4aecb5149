import { messageOf } from '../../protocol/errors.ts';

/**
 * `fatal` ends the run, and `pause` holds one agent for a person. `remind` is an output that a model can be asked to
 * correct; where it cannot be asked, that is fatal too.
 */
export type Consequence = 'fatal' | 'pause' | 'remind';

/** Something in a Raymond workflow, or in a state's output, that breaks the format's rules. */
export class Fault extends Error {
  override readonly name = 'Fault';
  readonly consequence: Consequence;

  constructor(message: string, consequence: Consequence = 'fatal') {
    super(message);
    this.consequence = consequence;
  }
}

/** The fault that `work` throws, in place of its result. */
export function orFault<T>(work: () => T): T | Fault {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}

/** Turns any failure of `read` into a fault that names `what`. */
export function reading<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Fault ? error : new Fault(`${what} cannot be read: ${messageOf(error)}`);
  }
}
