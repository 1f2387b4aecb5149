import {
  type BigIntStats,
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orUndefined } from '../../protocol/errors.ts';
import { statOf } from '../system/stat-of.ts';
import { databaseFile, type Project } from './project.ts';

/*
 * Tells the state folder that pawl last worked in from a copy or a backup of it. A file keeps its inode and its time of
 * birth when it is moved within a disk, and no copy has both. A folder without a note is new, or from 0.1.0.
 */

/** Why nothing may act: the folder is a copy or was restored, or its user said so. */
type Standby = 'copy' | 'told';

interface Note {
  folder: string;
  /** Whether this file system keeps times of birth. Some give that of the last change instead. */
  hasBirths: boolean;
  database: string;
  /** The identity of the note's own file. Each note is a new file, so an old note that is copied over it does not fit. */
  self: string;
  /** When the database's files were last written, if the server has ended in good order. */
  closed?: string;
  standby?: Standby;
  /** When the last standby ended, in milliseconds since 1970. */
  wentOnAt?: number;
}

const noteFile = ({ stateDir }: Project) => join(stateDir, 'identity.json');

export function standbyOf(project: Project): Standby | undefined {
  const database = exactStat(databaseFile(project));
  const found = database && readNote(project);
  if (!database || !found) return undefined;
  const { note, text, stats } = found;
  const isOriginal =
    note.database === identityOf(database, note.hasBirths) &&
    note.self === identityOf(stats, note.hasBirths) &&
    (note.closed === undefined || note.closed === lastWrites(project)) &&
    !hasTwin(project, note.folder, stats);
  if (note.standby || isOriginal) return note.standby;
  // The server may have been started while we looked.
  return readNote(project)?.text === text ? 'copy' : standbyOf(project);
}

/** When this folder last left standby. Another copy of the state may have done whatever was due before then. */
export function wentOnAt(project: Project): number {
  return readNote(project)?.note.wentOnAt ?? 0;
}

/** Records the database's identity. Call it before the server opens the database, and again if that has made one. */
export function noteOpening(project: Project): void {
  writeNote(project, { standby: standbyOf(project) });
}

export function noteClosing(project: Project): void {
  writeNote(project, { standby: standbyOf(project), closed: lastWrites(project) });
}

export function putOnStandby(project: Project): void {
  writeNote(project, { standby: standbyOf(project) ?? 'told' });
}

export function endStandby(project: Project): void {
  if (standbyOf(project)) writeNote(project, { wentOnAt: Date.now() });
}

/** Reads `identity.json`. A note that cannot be parsed reads as empty, and so fits no folder. */
function readNote(project: Project): { note: Partial<Note>; text: string; stats: BigIntStats } | undefined {
  if (!existsSync(noteFile(project))) return undefined;
  const file = openSync(noteFile(project), 'r');
  const [text, stats] = [readFileSync(file, 'utf8'), fstatSync(file, { bigint: true })];
  closeSync(file);
  return { note: { ...orUndefined(() => JSON.parse(text)) }, text, stats };
}

function writeNote(project: Project, facts: Pick<Note, 'closed' | 'standby' | 'wentOnAt'>): void {
  const database = exactStat(databaseFile(project));
  if (!database) {
    rmSync(noteFile(project), { force: true });
    return;
  }
  const hasBirths = database.birthtimeNs !== database.ctimeNs;
  // The note holds the identity of its own file, so its text can only be made once that file exists.
  const fill = (draft: string) => {
    const note: Note = {
      folder: project.stateDir,
      hasBirths,
      database: identityOf(database, hasBirths),
      self: identityOf(statSync(draft, { bigint: true }), hasBirths),
      wentOnAt: wentOnAt(project),
      ...facts,
    };
    writeFileSync(draft, JSON.stringify(note));
  };
  writeFileAtomic.sync(noteFile(project), '', { tmpfileCreated: fill });
}

const exactStat = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false });

const identityOf = ({ ino, birthtimeNs }: BigIntStats, hasBirths?: boolean) =>
  `${ino}${hasBirths ? `@${birthtimeNs}` : ''}`;

const lastWrites = (project: Project) =>
  ['', '-wal'].map((ending) => exactStat(databaseFile(project) + ending)?.mtimeNs ?? 0).join(' ');

/** Whether the note also lies in its original folder. A hard link or a snapshot is a copy with the same identity. */
function hasTwin(project: Project, folder: string | undefined, { ino }: BigIntStats): boolean {
  if (typeof folder !== 'string' || folder === project.stateDir) return false;
  const [here, there] = [statOf(project.stateDir), statOf(folder)];
  if (here?.dev === there?.dev && here?.ino === there?.ino) return false;
  return readNote({ ...project, stateDir: folder })?.stats.ino === ino;
}

const GO_ON = '`pawl up --go-on`';

/** What to tell the user of a state folder in which nothing may act; undefined for any other. */
export function standbyNotice(project: Project): string | undefined {
  const standby = standbyOf(project);
  if (standby === 'told') return `Nothing runs here, since \`pawl down --standby\`. Let it go on with ${GO_ON}.`;
  if (!standby) return undefined;
  return (
    `Nothing runs here: ${project.stateDir} is a copy or was restored, so its open runs and schedules could repeat ` +
    'what the original has done. Stop the original, bring its keys over with `pawl ledger export` and ' +
    `\`pawl ledger import\`, and then say ${GO_ON}. For a separate project, run \`pawl down\` and delete that folder, ` +
    'which forgets all runs, schedules and keys.'
  );
}
