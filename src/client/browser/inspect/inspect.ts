import type { Page } from 'playwright-core';
import { quoteValue } from '../../../formats/native/quote.ts';
import { askPage } from '../../../project/chrome/ask-page.ts';
import { attachTab, openSession } from '../../../project/chrome/attach-tab.ts';
import { emulateDevice } from '../../../project/chrome/emulate-device.ts';
import type { PageControl } from '../../../project/chrome/page-reader/controls.ts';
import type { PageList } from '../../../project/chrome/page-reader/lists.ts';
import { environmentOf } from '../../../project/folder/dot-env.ts';
import { masker } from '../../../project/folder/mask.ts';
import { bestEffort, poll, untilAborted } from '../../../project/system/poll.ts';
import { clip } from '../../../protocol/clip.ts';
import { PawlError } from '../../../protocol/errors.ts';
import { mapStrings, type Value } from '../../../protocol/value.ts';
import type { Session } from '../../session.ts';
import { visit } from '../visit.ts';
import { documentsOf, FRAME_PATIENCE_MS, inDocument, type PageDocument } from './documents.ts';
import { checkAddress, openPage } from './open-page.ts';
import type { InspectedList, Inspection, InspectOptions } from './types.ts';

/** What one document has. */
interface Reading {
  document: PageDocument;
  controls: PageControl[];
  lists: PageList[];
  warning?: string;
}

const SAMPLE_LENGTH = 200;
const SHOWN_LENGTH = 60;

export async function inspect(session: Session, url: string, options: InspectOptions): Promise<Inspection> {
  checkAddress(url);
  const { pick, onPick, signal } = options;
  const inspection = await visit(session, { ...options, background: !pick }, ({ target, link, targetId, headless }) => {
    const ended = AbortSignal.any([link.closed, ...(signal ? [signal] : [])]);
    const look = async (): Promise<Inspection> => {
      const tab = await attachTab(link, targetId, await openSession(link, targetId));
      const { page } = tab;
      await tab.call('Emulation.setFocusEmulationEnabled', { enabled: true });
      await emulateDevice(tab, target.device);
      const warnings = await openPage(page, url, target);
      const tell = () => onPick?.({ headless, cdpPort: target.cdpPort });
      const readings = await (pick ? readPick(page, tell, ended) : readAll(page));
      warnings.push(...readings.flatMap(({ warning }) => warning ?? []));
      return { url: page.url(), title: await page.title(), platform: target.platform, warnings, ...writeOut(readings) };
    };
    return untilAborted(look(), ended).catch((error) => {
      if (!link.closed.aborted) throw error;
      throw new PawlError('environment', `The tab was closed before ${pick ? 'anything was picked' : 'it was read'}.`);
    });
  });
  const masked = mapTexts(inspection, masker(environmentOf(session.project), {}, []));
  // Texts are cut only now, since the mask would not know half a secret.
  for (const control of masked.controls) if (control.shows) control.shows = clip(control.shows, SHOWN_LENGTH);
  for (const list of masked.lists)
    list.sample = mapTexts(list.sample, (text) => (text.length > SAMPLE_LENGTH ? clip(text, SAMPLE_LENGTH) : text));
  return masked;
}

async function readAll(page: Page): Promise<Reading[]> {
  const read = async (document: PageDocument): Promise<Reading> => {
    const { controls, leftOut } = await askPage(document.whole, 'readControls', { asSelector: document.way !== '' });
    const warning = `${leftOut} more controls are left out, such as those in a list's further rows. \`--pick\` names any.`;
    return { document, controls, lists: await askPage(document.whole, 'readLists'), ...(leftOut > 0 && { warning }) };
  };
  const readings = [];
  for (const document of await documentsOf(page)) {
    const reading = await (document.way ? bestEffort(read(document), FRAME_PATIENCE_MS) : read(document));
    const warning = `The frame ${document.way.replace(/ >> $/, '')} did not answer.`;
    readings.push(reading ?? { document, controls: [], lists: [], warning });
  }
  return readings;
}

/** Asks each document again and again, since the person may go to another page, or open a dialog with a frame. */
async function readPick(page: Page, tell: () => void, ended: AbortSignal): Promise<Reading[]> {
  // With a listener, Playwright leaves dialogs to the person.
  page.on('dialog', () => {});
  const look = async () => {
    for (const document of await documentsOf(page)) {
      const asking = askPage(document.whole, 'readPick', { asSelector: document.way !== '' });
      const picked = await bestEffort(asking, FRAME_PATIENCE_MS);
      if (picked) return [{ document, controls: [picked.control], lists: picked.list ? [picked.list] : [] }];
    }
  };
  await look();
  tell();
  return (await poll(look, Number.POSITIVE_INFINITY, ended)) ?? [];
}

function writeOut(readings: Reading[]): Pick<Inspection, 'lists' | 'controls'> {
  const lists = readings.flatMap(({ document, lists }) => lists.map((list) => ({ document, list })));
  return {
    lists: lists.map(({ document, list }, at) => writeList(document, list, at === 0 ? 'rows' : `rows${at + 1}`)),
    controls: readings.flatMap(({ document, controls }) =>
      controls.map((control) => ({
        ...control,
        target: quoteValue(inDocument(document, control.target)),
        ...(control.options && { options: quoteValue(control.options) }),
      })),
    ),
  };
}

/** With `min`, the action waits for a list that a script draws, and does not take a changed page for an empty list. */
function writeList(
  document: PageDocument,
  { extract, fields, more, count, sample }: PageList,
  as: string,
): InspectedList {
  const action = {
    extract: document.way + extract,
    fields,
    ...(more && { more: inDocument(document, more) }),
    min: 1,
    as,
  };
  return { action: quoteValue(action), count, sample };
}

const mapTexts = <Shape extends object>(shape: Shape, change: (text: string) => string) =>
  mapStrings(shape as Value, change) as Shape;
