import { Paperclip } from 'lucide-react';
import { useState } from 'react';
import type { SentFile } from '../../../client/console/question-files.ts';
import type { InboxItem } from '../../../client/index.ts';
import { executionHint } from '../../../protocol/flow.ts';
import { schemaInWords } from '../../../protocol/schema-words.ts';
import { answerValue, wantsText } from '../../../protocol/typed-values.ts';
import { isMap, type Value } from '../../../protocol/value.ts';
import { useAddressOf } from '../credentials.ts';
import { toast } from '../parts/toasts.tsx';
import { toSentFile } from '../sent-file.ts';
import { MOD, useKeys } from '../use-keys.ts';
import { Title, useReply } from './reply.tsx';

export function Question({ item }: { item: InboxItem }) {
  const { text, textarea, busy, send, reject } = useReply(item, '');
  const schema = isMap(item.schema) ? item.schema : undefined;
  const choices = schema?.type === 'boolean' ? [true, false] : Array.isArray(schema?.enum) ? schema.enum : undefined;
  const [files, setFiles] = useState<SentFile[]>([]);
  const answer = (value: Value) => send({ kind: 'answer', value, files });
  const empty = text === '' && files.length === 0;
  const isText = wantsText(item);
  const form = schemaInWords(schema);
  const submit = () => !empty && answer(isText ? text : answerValue(text, item));
  useKeys({ 'Mod+Enter': submit });
  return (
    <>
      <Title text={item.title ?? titleOf(item)} />
      <blockquote dir="auto">{item.text}</blockquote>
      <QuestionFiles
        item={item}
        onChoose={(slot, chosen) => setFiles((all) => [...all.filter((file) => file.slot !== slot), ...chosen])}
      />
      {!choices && (
        <label className="field">
          <span>
            Answer <kbd>e</kbd>
          </span>
          <textarea
            aria-label="Answer"
            rows={4}
            placeholder={isText || schema ? undefined : 'Text, or JSON'}
            {...textarea}
          />
        </label>
      )}
      {schema && !choices && form !== 'text' && <p className="faint">The answer must be {form}.</p>}
      <div className="actions">
        {choices?.map((choice) => (
          <button key={JSON.stringify(choice)} type="button" disabled={busy} onClick={() => answer(choice)}>
            {choiceText(choice)}
          </button>
        )) ?? (
          <button type="button" className="primary" disabled={busy || empty} onClick={submit}>
            Answer <kbd>{MOD}+Enter</kbd>
          </button>
        )}
        <button type="button" className="quiet" disabled={busy} onClick={reject}>
          Reject <kbd>r</kbd>
        </button>
      </div>
    </>
  );
}

function titleOf({ details }: InboxItem): string {
  if (details?.flowStep !== 'dialog') return 'A question';
  return `A task: ${details.mode}\n${executionHint(String(details.mode))}`;
}

function choiceText(choice: Value): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No';
  return typeof choice === 'string' ? choice : JSON.stringify(choice);
}

interface Props {
  item: InboxItem;
  /** The files that are now chosen for this slot, or with none for the answer as a whole. */
  onChoose(slot: string | undefined, files: SentFile[]): void;
}

/** The files that a question shows, and fields for those that it asks for. */
function QuestionFiles({ item: { id, runId, files }, onChoose }: Props) {
  const addressOf = useAddressOf();
  if (!files) return null;
  const { shown, upload } = files;
  const fields: { name?: string; types?: string[] }[] = upload ? (upload.slots ?? [{ types: upload.types }]) : [];
  return (
    <>
      {shown.length > 0 && (
        <div className="actions">
          {shown.map(({ path, label }, index) => (
            <a
              key={path}
              className="button"
              href={addressOf('attachment', { run: runId, item: id, file: String(index) })}
            >
              <Paperclip /> {label}
            </a>
          ))}
        </div>
      )}
      {fields.map(({ name, types = [] }) => (
        <label key={name ?? ''} className="field">
          {name ?? 'Files'}
          <input
            type="file"
            accept={types.join(',')}
            multiple={name === undefined}
            onChange={({ target }) =>
              Promise.all([...(target.files ?? [])].map((file) => toSentFile(file, name))).then(
                (chosen) => onChoose(name, chosen),
                (error) => toast(`The file cannot be read: ${error}`, 'bad'),
              )
            }
          />
        </label>
      ))}
    </>
  );
}
