import { resolve } from 'node:path';
import type { StepContext } from '../activities/step-runner.ts';
import { checkAddress } from '../client/browser/inspect/open-page.ts';
import { visit } from '../client/browser/visit.ts';
import { newDefinitionFile } from '../client/definitions/create-definition.ts';
import { Session } from '../client/session.ts';
import { formatProblem, isError } from '../formats/problem.ts';
import { checkDefinition, listDefinitions } from '../project/catalog/catalog.ts';
import { type BrowserTarget, findTarget } from '../project/chrome/browser-targets.ts';
import { environmentOf } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { findProofs } from './find-proofs.ts';
import { outlineOfDevTools } from './from-devtools.ts';
import { outline } from './outline.ts';
import { RecordedFile, type Saved } from './recorded-file.ts';
import { Recorder } from './recorder.ts';
import { readTable, type Table } from './table.ts';

const PROOF_SEARCH_MS = 60_000;
const MOST_KNOWN_TEXTS = 5000;

export interface RecordOptions {
  /** A browser target. Default: `web`. */
  platform?: string;
  /** A table, of which the user does one row. */
  each?: string;
  say(text: string): void;
}

export interface Recorded extends Pick<Saved, 'variables' | 'notes' | 'doneRows' | 'problem'> {
  id: string;
  file: string;
}

interface LiveOptions extends RecordOptions {
  onListening(chrome: { headless: boolean; cdpPort: number }): void;
  /** Ends the recording, as Finish does. */
  signal?: AbortSignal;
}

/** Records what the user does at `url` as the definition `id`. @throws PawlError if they did nothing. */
export function record(project: Project, id: string, url: string, options: LiveOptions): Promise<Recorded> {
  checkAddress(url);
  return withFile(project, id, options, (session, output, target, table) => {
    const onBusy = (runId: string) => options.say(`Waiting for the browser, which ${runId} is using.`);
    return visit(session, { platform: target.platform, onBusy, signal: options.signal }, async (tab) => {
      let saving: Promise<unknown> = Promise.resolve();
      let isDue = false;
      const saveSoon = () => {
        if (isDue) return;
        isDue = true;
        const save = () => {
          isDue = false;
          return output.save(outline(recording.gestures), { secrets: [...recording.secrets.values()] }, false);
        };
        saving = saving.then(save).catch((error) => options.say(messageOf(error)));
      };
      const knownTexts = table?.rows.flatMap(Object.values).slice(0, MOST_KNOWN_TEXTS) ?? [];
      const recorder = new Recorder(tab, { knownTexts, onChange: saveSoon, say: options.say });
      const { recording } = recorder;
      await recorder.open(url);
      options.onListening({ headless: tab.headless, cdpPort: target.cdpPort });
      await recorder.untilEnded(options.signal);
      await saving;

      const done = outline(recording.gestures);
      // A look would start a Chrome that has been ended.
      const proofs = tab.link.closed.aborted
        ? undefined
        : await findProofs(done, recording, contextFor(project, options, target));
      return output.save(done, { secrets: [...recording.secrets.values()], proofs }, true);
    });
  });
}

/** Makes the definition `id` of a recording that Chrome's DevTools have exported as JSON. */
export function convertRecording(
  project: Project,
  id: string,
  path: string,
  options: RecordOptions,
): Promise<Recorded> {
  return withFile(project, id, options, (_, output) => {
    const { secrets, ...done } = outlineOfDevTools(resolve(path));
    return output.save(done, { secrets }, true);
  });
}

/** Refuses what is wrong with the id, the platform or the table before the user has done anything. */
async function withFile(
  project: Project,
  id: string,
  options: RecordOptions,
  work: (session: Session, output: RecordedFile, target: BrowserTarget, table?: Table) => Promise<Saved | undefined>,
): Promise<Recorded> {
  const file = newDefinitionFile(project, id, 'yaml');
  const context = contextFor(project, options);
  const target = findTarget(project, options.platform ?? 'web', context.env);
  const table = options.each === undefined ? undefined : await readTable(resolve(options.each), context);
  const session = new Session(project);
  const output = new RecordedFile(session, file, { id, platform: target.platform }, table);
  const saved = await work(session, output, target, table).finally(() => session.close());
  if (!saved) throw new PawlError('refused', 'The recording has no action, so no file was written.');
  const { variables, notes, doneRows, problem } = saved;
  const entry = listDefinitions(project).find((other) => other.id === id);
  const faults = entry ? checkDefinition(project, entry).filter(isError).map(formatProblem) : [];
  return { id, file, variables, notes: [...notes, ...faults], doneRows, problem };
}

function contextFor(project: Project, { say }: RecordOptions, target?: BrowserTarget): StepContext {
  return {
    project,
    target,
    env: environmentOf(project),
    runId: 'record',
    step: 'record',
    visit: 'record',
    cwd: project.root,
    signal: AbortSignal.timeout(PROOF_SEARCH_MS),
    log: say,
    mask: (text) => text,
    rehearse: false,
  };
}
