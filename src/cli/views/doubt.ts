import type { EffectInDoubt, Resolved } from '../../client/index.ts';
import { permalinkOf } from '../../protocol/receipt.ts';
import { ago, colors as c, indent, oneLine, plain } from '../text.ts';

export function doubtView(doubt: EffectInDoubt): string {
  const { store, key, since, reason, action, sent, account, lookAt, canLook, needs, commands } = doubt;
  const answer = (command: string, outlook: string) => `${c.cyan(plain(command))}\n${indent(plain(outlook))}`;
  const fields = needs.map(({ field, isLink }) => `${field} (${isLink ? '--link' : '--receipt'})`).join(', ');
  const facts = [
    `${c.bold(oneLine(action ?? `${store} ${key}`, 200))}  ${c.dim(ago(since))}`,
    ...sent.map(({ label, text }) => `${c.dim(`${oneLine(label)}:`)}\n${indent(plain(text), c.dim('│ '))}`),
    account && `${c.dim('Account:')} ${oneLine(account)}`,
    lookAt && `${c.dim('Look at:')} ${plain(lookAt)}`,
    `${c.dim('Why it is unknown:')} ${oneLine(reason, 300)}`,
  ];
  const answers = [
    canLook && answer(commands.done.replace(/--done(?= -- |$)/, '--look'), 'This looks again, and sends nothing.'),
    answer(commands.done, [doubt.ifDone, fields && `Later steps read its ${fields}.`].filter(Boolean).join(' ')),
    answer(commands.notDone, doubt.ifNotDone),
  ];
  return [facts, answers].map((lines) => lines.filter(Boolean).join('\n')).join('\n\n');
}

export function verdictOn({ key, state, receipt }: Resolved): string {
  const link = permalinkOf(receipt);
  return `${oneLine(key, 100)} is ${state === 'done' ? 'done' : 'not done'}${link ? ` (${plain(link)})` : ''}.`;
}
