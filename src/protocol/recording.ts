/* What passes between the recorder and the command or console that has started it. */

export interface RecordOptions {
  /** A browser target. Default: `web`. */
  platform?: string;
  /** A table, of which the user does one row. */
  each?: string;
  say(text: string): void;
}

export interface LiveRecordOptions extends RecordOptions {
  /** A run has the browser, and must be waited for. */
  onBusy(runId: string): void;
  onListening(chrome: { headless: boolean; cdpPort: number }): void;
  onProgress?(progress: RecordingProgress): void;
  /** The user is done, and pawl waits for the page and looks for proofs. */
  onEnding?(): void;
  /** Ends the recording, as Finish does. */
  signal?: AbortSignal;
  /** Ends the recording, and deletes its file. */
  cancel?: AbortSignal;
}

export interface RecordingProgress {
  /** The actions so far, as the toolbar lists them. */
  lines: string[];
  /** What the user should check or do, if the file stayed as it is now. */
  advice: string[];
  /** The part of that which tells of rows that are marked done, and so holds without the file too. */
  marks: string[];
}

export interface Recorded {
  id: string;
  file: string;
  /** What the user should check or do. */
  advice: string[];
  /** The definition does not loop over the table, and the advice says why. */
  lacksLoop: boolean;
}
