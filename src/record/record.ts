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
import { shownPath } from '../project/folder/project.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import type { LiveRecordOptions, Recorded, RecordOptions } from '../protocol/recording.ts';
import { adviceOn, adviceOnMarks } from './advice.ts';
import { findProofs } from './find-proofs.ts';
import { outlineOfDevTools } from './from-devtools.ts';
import { outline } from './outline.ts';
import { RecordedFile, type Saved } from './recorded-file.ts';
import { Recorder } from './recorder.ts';
import { readTable, type Table } from './table.ts';

const PROOF_SEARCH_MS = 60_000;
const MOST_KNOWN_TEXTS = 5000;

/**
 * Records what the user does at `url` as the definition `id`.
 * @throws PawlError if they did nothing, or have cancelled.
 */
export function record(project: Project, id: string, url: string, options: LiveRecordOptions): Promise<Recorded> {
  checkAddress(url);
  const signal = AbortSignal.any([options.signal, options.cancel].filter((each) => each !== undefined));
  return withFile(project, id, options, (session, output, target, table) => {
    return visit(session, { platform: target.platform, onBusy: options.onBusy, signal }, async (tab) => {
      let saving: Promise<unknown> = Promise.resolve();
      let isDue = false;
      const save = async () => {
        isDue = false;
        const saved = await output.save(
          outline(recording.gestures),
          { secrets: [...recording.secrets.values()] },
          false,
        );
        const advice = saved ? adviceOn(id, shownPath(project, output.path), saved) : [];
        options.onProgress?.({ lines: recorder.lines(), advice, marks: adviceOnMarks(id, output.doneRows) });
      };
      const saveSoon = () => {
        if (isDue) return;
        isDue = true;
        saving = saving.then(save).catch((error) => options.say(messageOf(error)));
      };
      const knownTexts = table?.rows.flatMap(Object.values).slice(0, MOST_KNOWN_TEXTS) ?? [];
      const recorder = new Recorder(tab, { knownTexts, onChange: saveSoon, say: options.say });
      const { recording } = recorder;
      await recorder.open(url);
      options.onListening({ headless: tab.headless, cdpPort: target.cdpPort });
      await recorder.untilEnded(signal);
      options.onEnding?.();
      await recorder.untilQuiet();
      await saving;
      if (options.cancel?.aborted) {
        output.remove();
        throw new PawlError('refused', 'The recording was cancelled, so no file was kept.');
      }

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
  const entry = listDefinitions(project).find((other) => other.id === id);
  const faults = entry ? checkDefinition(project, entry).filter(isError).map(formatProblem) : [];
  const advice = adviceOn(id, shownPath(project, file), { ...saved, notes: [...saved.notes, ...faults] });
  return { id, file, advice, lacksLoop: saved.problem !== undefined };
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
