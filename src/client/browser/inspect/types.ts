import type { PageControl } from '../../../project/chrome/page-reader/controls.ts';
import type { PageList } from '../../../project/chrome/page-reader/lists.ts';
import type { VisitOptions } from '../visit.ts';

export type { PageControl };

export interface InspectOptions extends Omit<VisitOptions, 'background'> {
  /** Waits for a person to click an element, and gives only that and the list around it. */
  pick?: boolean;
  /** Called once that click is awaited, for telling the person. A headless Chrome shows them no window. */
  onPick?(page: { headless: boolean; cdpPort: number }): void;
}

export interface InspectedList extends Pick<PageList, 'count' | 'sample'> {
  /** A whole action of a `browser` step. */
  action: Pick<PageList, 'extract' | 'fields' | 'more'> & { min: number; as: string };
}

/** Targets and actions are written as a definition needs them, so a page's `{{` or `${` stays text there. */
export interface Inspection {
  /** Where the page ended up. */
  url: string;
  title: string;
  platform: string;
  /** Why this may not be the page that was meant, or not all of it. */
  warnings: string[];
  lists: InspectedList[];
  controls: PageControl[];
}
