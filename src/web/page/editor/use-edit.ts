import { notifyManager } from '@tanstack/react-query';
import { useRef } from 'react';
import type { DefinitionText } from '../../../client/console/definition-text.ts';
import { IDLE_MS, isNotFound, queries, useRead } from '../api.ts';
import { toast } from '../parts/toasts.tsx';
import { createStore } from '../store.ts';
import type { Drafts } from './drafts.ts';
import { type History, record, type Step, sealed, takeBack } from './history.ts';

/** By a draft's key. They outlast a look at another file or view, and a save. */
const histories = createStore<Record<string, History>>({});

export type Edit = NonNullable<ReturnType<typeof useEdit>['edit']>;

/** A file as it is being edited: the draft if there is one, and else what the disk holds. */
export function useEdit(drafts: Drafts, file: string) {
  const { disk, error, reread } = useDisk(file);
  const key = drafts.keyOf(file);
  const draft = drafts.get(file);
  // A draft from before a reload is one step.
  const history = histories.useValue()[key] ?? { undo: draft ? [{ from: draft.base, to: draft.text }] : [], redo: [] };
  const shown = draft ?? (disk.last && { text: disk.last.text, base: disk.last.text });
  if (!shown || !(disk.now || error)) return { error };
  const { text, base } = shown;

  const remember = (changed: History) => histories.update((all) => ({ ...all, [key]: changed }));
  function show(text: string, base: string) {
    // The draft of a file that is gone may be all that is left of it.
    if (text === base && disk.now) drafts.drop(file);
    else drafts.put(file, { text, base });
  }
  function take(step: Step, base: string) {
    remember(step.from === step.to ? sealed(history) : record(history, step));
    show(step.to, base);
  }

  const edit = {
    file,
    text,
    base,
    /** Undefined if the file is gone, or could never be read. */
    disk: disk.now,
    editable: disk.now?.editable ?? true,
    unsaved: draft !== undefined || !disk.now,
    /** The file, if it changed after the draft began. */
    conflict: disk.now && disk.now.text !== base && disk.now.text !== text ? disk.now : undefined,
    can: { undo: history.undo.length > 0, redo: history.redo.length > 0 },
    reread,

    /** Changes that are typed into one field without a pause are undone together. */
    change(to: string, field?: string) {
      if (to !== text) take({ from: text, to, typing: field ? { field, at: Date.now() } : undefined }, base);
    },
    /** Returns the text that results. */
    takeBack(way: keyof History): string {
      const result = takeBack(history, way, text);
      remember(result.history);
      if (result.text === undefined) toast(`Cannot ${way} that change: its lines have since changed elsewhere.`, 'bad');
      else if (result.text !== text) show(result.text, base);
      return result.text ?? text;
    },
    drop() {
      remember(record(history, { from: text, to: base }));
      drafts.drop(file);
    },
    /** Goes on from their text. `step` is what the user's choices took from it. */
    merge: (theirs: string, step: Step) => take(step, theirs),
    /** What was typed while the save was under way stays, as a draft of the saved text. */
    noteSaved(saved: DefinitionText) {
      void queries.cancelQueries({ queryKey: ['readFile', { file }] });
      queries.setQueryData(['readFile', { file }], saved);
      remember(sealed(histories.get()[key] ?? history));
      const typed = drafts.get(file)?.text ?? saved.text;
      if (typed === saved.text) drafts.drop(file);
      else drafts.put(file, { text: typed, base: saved.text });
    },
  };
  return { edit, error };
}

function useDisk(file: string) {
  const read = useRead('readFile', { file }, { every: IDLE_MS, showsError: true });
  // A read that has never worked forgets its error at each new try, which must not close the draft meanwhile.
  const lastError = useRef(read.error);
  if (read.error) lastError.current = read.error;
  const error = read.data || read.errorUpdateCount === 0 ? read.error : lastError.current;
  return {
    disk: { last: read.data, now: isNotFound(error) ? undefined : read.data },
    error,
    /** Undefined if it cannot be read. */
    async reread() {
      const { data, isSuccess } = await read.refetch();
      // The page hears of a read a moment later, and until then would close a dialog about what it found.
      await new Promise<void>((heard) => notifyManager.schedule(heard));
      return isSuccess ? data : undefined;
    },
  };
}
