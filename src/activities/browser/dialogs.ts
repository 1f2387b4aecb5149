import type { Page } from 'playwright-core';

const MAX_UNHEARD = 20;

/** Answers the dialogs of pawl's tab. Those that open between steps are logged by the next step. */
export class Dialogs {
  /** Whether the current action asked to accept `confirm` and `prompt`. */
  accepting = false;
  #log?: (text: string) => void;
  #unheard: string[] = [];

  constructor(page: Page) {
    this.answerFor(page);
  }

  answerFor(page: Page): void {
    page.on('dialog', (dialog) => {
      const type = dialog.type();
      const accept = type === 'alert' || type === 'beforeunload' || this.accepting;
      // The page may have taken the dialog down already.
      (accept ? dialog.accept(dialog.defaultValue()) : dialog.dismiss()).catch(() => {});
      const words = dialog.message() && ` "${dialog.message()}"`;
      const line = accept
        ? `Accepted the ${type} dialog${words}.`
        : `Dismissed the ${type} dialog${words}. To accept it, add dialog: "accept" to the action.`;
      if (this.#log) this.#log(line);
      else if (this.#unheard.length < MAX_UNHEARD) this.#unheard.push(line);
    });
  }

  logTo(log: ((text: string) => void) | undefined): void {
    this.#log = log;
    this.accepting = false;
    if (log) for (const line of this.#unheard.splice(0)) log(line);
  }
}
