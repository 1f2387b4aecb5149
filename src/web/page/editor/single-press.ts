import type { KeyboardEvent, MouseEvent } from 'react';

/** For a button that stays where it is and then means something else: a double click or a held key acts once. */
export const onSinglePress = (act: () => void) => ({
  onClick: ({ detail }: MouseEvent) => detail < 2 && act(),
  onKeyDown: (event: KeyboardEvent) => event.repeat && event.key === 'Enter' && event.preventDefault(),
});
