import { useState } from 'react';
import { Dialog } from '../parts/dialog.tsx';
import { Difference } from '../parts/difference.tsx';
import { toast } from '../parts/toasts.tsx';
import { type Choice, type Clash, clashesOf, mergeTexts } from './merge-texts.ts';
import type { Edit } from './use-edit.ts';

const CHOICES = [
  ['theirs', 'What is on disk'],
  ['mine', 'Mine'],
  ['both', 'Both'],
] as const;

/** Shows how a draft differs from the file as it is now, and joins the two. Nothing is written yet. */
export function MergeDialog({ edit, theirs, onClose }: { edit: Edit; theirs: string; onClose(): void }) {
  const { base, text: mine } = edit;
  const [chosen, setChosen] = useState<Record<number, Choice>>({});
  const clashes = clashesOf(base, { theirs, mine });
  const began = { label: 'When I began', text: base };
  const choiceFor = ({ line }: Clash) => chosen[line];

  function run() {
    const merged = (choose: (clash: Clash) => Choice | undefined) =>
      mergeTexts(base, { theirs, mine }, (clash) => choose(clash) ?? 'both');
    // An undo gives back the lines of theirs that were overruled.
    const from = merged((clash) => (choiceFor(clash) === 'mine' ? 'theirs' : choiceFor(clash)));
    edit.merge(theirs, { from, to: merged(choiceFor) });
    toast('Merged. Read it over, and save it.');
    onClose();
  }

  return (
    <Dialog
      title={`${edit.file} changed on disk`}
      onClose={onClose}
      action={{ label: 'Merge', run, disabled: !clashes.every(choiceFor) }}
    >
      <p>
        Nothing was saved. Merge keeps the changes of both sides in your draft
        {clashes.length > 0 && ', and you choose where both changed the same lines'}.
      </p>
      {clashes.map((clash) => (
        <fieldset key={clash.line} className="clash">
          <legend>Both changed line {clash.line}</legend>
          <Difference
            before={{ label: 'On disk', text: clash.theirs.join('\n') }}
            after={{ label: 'Mine', text: clash.mine.join('\n') }}
          />
          <div className="line wrap">
            Keep
            {CHOICES.map(([choice, label]) => (
              <label key={choice} className="choice">
                <input
                  type="radio"
                  name={`line ${clash.line}`}
                  checked={choiceFor(clash) === choice}
                  onChange={() => setChosen({ ...chosen, [clash.line]: choice })}
                />
                {label}
              </label>
            ))}
          </div>
        </fieldset>
      ))}
      <details open={clashes.length === 0}>
        <summary>What changed on disk</summary>
        <Difference before={began} after={{ label: 'On disk', text: theirs }} />
      </details>
      <details open={clashes.length === 0}>
        <summary>What I changed</summary>
        <Difference before={began} after={{ label: 'Mine', text: mine }} />
      </details>
    </Dialog>
  );
}
