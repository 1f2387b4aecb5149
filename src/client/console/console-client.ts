import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { definitionJsonSchema } from '../../formats/native/schema/json-schema.ts';
import { leftRepairs } from '../../project/catalog/repairs/repair-records.ts';
import { findPictures } from '../../project/folder/commit-pictures.ts';
import { type Project, shownPath, stateFolder } from '../../project/folder/project.ts';
import { ask } from '../../project/supervisor/socket.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { InboxItem } from '../../protocol/run.ts';
import type { Moment } from '../../protocol/step-visit.ts';
import type { Value } from '../../protocol/value.ts';
import { initProject } from '../admin/init-project.ts';
import type { Forecast } from '../forecast.ts';
import { tryText } from '../inbox/inbox.ts';
import { previewRepair } from '../inbox/repairs.ts';
import { LedgerPages } from '../ledger/ledger-pages.ts';
import { Pawl } from '../pawl.ts';
import { itemsCsv } from '../runs/items-csv.ts';
import { Session } from '../session.ts';
import { listStatuses } from '../status.ts';
import { triggersOfWorkflow } from '../triggers/workflow-triggers.ts';
import { checkDefinitionText, requireShown } from './check-text.ts';
import { ConsoleRecording } from './console-recording.ts';
import {
  deleteUnlisted,
  type FileVersion,
  findRenamed,
  isListedFile,
  listDefinitionFiles,
  readDefinitionText,
  requireUnchanged,
  type Save,
  saveDefinitionText,
  saveFlowAs,
} from './definition-text.ts';
import { editablePath, isEditable } from './editable-path.ts';
import { importFlow } from './import-flow.ts';
import { listProfiles } from './profiles.ts';
import { answerWithFiles, readShownFile, type SentFile } from './question-files.ts';
import { recordingChoices } from './recording-choices.ts';
import { type Resolution, resolveAndCarryOn } from './resolution.ts';
import { practicePageOf, readPicture, readRunDetails, readRunStart, readScreenshot } from './run-details.ts';

/** A client, and what only the console needs beside it. It is not part of the package's API. */
export class ConsoleClient {
  readonly pawl: Pawl;
  readonly projectName: string;
  readonly ledger: LedgerPages;
  readonly recording: ConsoleRecording;
  readonly #project: Project;
  readonly #session: Session;
  /** The workflows that the page has stopped or reset. They are read exactly, so that the change shows at once. */
  readonly #steered = new Set<string>();
  #takenDown?: { signal: AbortSignal; supervisorPid?: number };

  constructor(project: Project) {
    this.pawl = new Pawl({ project: project.root, stateDir: project.stateDir, flowDir: project.flowDir });
    this.projectName = basename(project.root);
    this.recording = new ConsoleRecording(project);
    this.#project = project;
    this.#session = new Session(project);
    this.ledger = new LedgerPages(this.#session);
  }

  /** Any read starts the embedded server, and a page that is left open must not undo `pawl down` in that way. */
  async refuseIfTakenDown(): Promise<void> {
    const supervisorPid = async () => (await ask(this.#project, 'status', {}))?.supervisorPid;
    const before = this.#takenDown;
    if (before?.signal.aborted && [undefined, before.supervisorPid].includes(await supervisorPid())) {
      throw new PawlError('environment', 'pawl was stopped with `pawl down`. Start it again with `pawl up`.');
    }
    const signal = await this.#session.look(async (temporal) => temporal?.takenDown);
    if (signal !== before?.signal) this.#takenDown = signal && { signal, supervisorPid: await supervisorPid() };
  }

  token = () => keptRandom(this.#project, 'console-token');
  temporalUi = () => this.#session.look(async (temporal) => temporal?.temporalUi);
  statuses = () => listStatuses(this.#session, { except: this.#steered });
  profiles = () => listProfiles(this.#session);
  run = (runId: string) => readRunDetails(this.#session, runId);
  runStart = (runId: string) => readRunStart(this.#session, runId);
  practicePage = (runId: string) => practicePageOf(this.#session, runId);
  itemsCsv = async (runId: string, delimiter: string) => itemsCsv((await this.pawl.items(runId)).items, delimiter);
  pictures = (runId: string, step: string) => findPictures(this.#project, runId, step) ?? {};
  picture = (runId: string, step: string, moment: Moment) => readPicture(this.pictures(runId, step)[moment]);
  screenshot = (runId: string, index: number) => readScreenshot(this.#session, runId, index);

  async stop(id: string, now?: boolean): Promise<void> {
    this.#steered.add(id);
    await this.pawl.stop(id, { now });
  }

  async reset(id: string): Promise<void> {
    this.#steered.add(id);
    await this.pawl.reset(id);
  }

  /** Asks the run itself for the item, since Temporal's list of all runs lags behind. */
  async waitingItem(runId: string, id: string): Promise<InboxItem> {
    const isMeant = (each: InboxItem) => each.id === id;
    const item = leftRepairs(this.#project).find(isMeant) ?? (await this.pawl.progress(runId)).inbox.find(isMeant);
    if (item) return item;
    throw new PawlError('already-settled', 'Nothing changed: this was settled meanwhile, or timed out.');
  }

  tryText = (item: Pick<InboxItem, 'id' | 'runId'>, text: string) => tryText(this.#session, item, text);
  resolveAndCarryOn = (resolution: Resolution) => resolveAndCarryOn(this.pawl, resolution);
  shownFile = readShownFile;
  markedPage = ({ repair }: InboxItem, index: number) => readPicture(repair?.changes[index]?.screenshot);
  answer = (item: InboxItem, value: Value, files: SentFile[] = []) => answerWithFiles(this.pawl, item, value, files);

  previewRepair = ({ repair }: InboxItem) => repair && previewRepair(this.#project, repair);
  triggers = (id: string) => triggersOfWorkflow(this.#session, id);
  recordingChoices = () => recordingChoices(this.#project);
  init = () => initProject(this.#project);

  /** For the recorder and the notices, which build on the client and take the project itself. */
  get project(): Project {
    return this.#project;
  }

  schema = definitionJsonSchema;
  files = () => listDefinitionFiles(this.#project);
  readFile = (file: string) => readDefinitionText(this.#project, file);
  checkText = (file: string, text: string) => checkDefinitionText(this.#project, file, text);
  saveFile = (save: Save) => saveDefinitionText(this.#project, save);
  saveFlowAs = (name: string, text: string, from?: FileVersion) => saveFlowAs(this.#project, name, text, from);
  importFlow = (fileName: string, bytes: Uint8Array) => importFlow(this.#project, fileName, bytes);
  findRenamed = (text: string) => findRenamed(this.#project, text);
  requireShown = (id: string, shown: FileVersion) => requireShown(this.#project, id, shown);

  /** Tells this project's drafts in a browser from those of a copy, and of another that was mounted at the same path. */
  draftsKey = () => `${keptRandom(this.#project, 'console-id')} ${this.#project.root}`;

  /** How the editor names this file; undefined if it may not change it. */
  editableName(path: string | null): string | undefined {
    return path !== null && isEditable(this.#project, path) ? shownPath(this.#project, path) : undefined;
  }

  async createFile(id: string, format: 'yaml' | 'json') {
    const file = `definitions/${id}.${format}`;
    editablePath(this.#project, file);
    await this.pawl.create(id, { format });
    return this.readFile(file);
  }

  async forecastDelete(file: string): Promise<Forecast> {
    if (!isListedFile(this.#project, file)) return { outlook: ['The file is removed. No workflow runs from it.'] };
    await this.refuseIfTakenDown();
    return this.pawl.forecastDelete(editablePath(this.#project, file));
  }

  async deleteFile(file: string, version: string): Promise<void> {
    requireUnchanged(this.#project, file, version);
    if (deleteUnlisted(this.#project, file)) return;
    await this.refuseIfTakenDown();
    await this.pawl.delete(editablePath(this.#project, file));
  }
}

const TOKEN = /^[\w-]{32}$/;

/** A token that is kept in the project's state, so that an open page outlasts a restart of `pawl ui`. */
function keptRandom(project: Project, name: string): string {
  const file = join(stateFolder(project), name);
  const kept = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (TOKEN.test(kept)) return kept;
  const token = randomBytes(24).toString('base64url');
  writeFileAtomic.sync(file, token, { mode: 0o600 });
  return token;
}
