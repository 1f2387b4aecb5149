import { findListener, type Listener, type ListenerChange } from '../../protocol/events.ts';

/** The project's listeners after a change. One that does not apply yields the same list. */
export function applyListenerChange(listeners: Listener[], change: ListenerChange): Listener[] {
  const present = findListener(listeners, change.of);
  if (!present) {
    if (change.kind !== 'put') return listeners;
    return [...listeners, { ...change.of, setting: change.setting, paused: false, asked: 0 }];
  }
  const become = (fields: Partial<Listener>) =>
    listeners.map((each) => (each === present ? { ...present, ...fields } : each));
  const unanswered = { asked: present.asked + 1, report: undefined };
  switch (change.kind) {
    case 'put':
      return become({ ...unanswered, setting: change.setting });
    case 'remove':
      return listeners.filter((each) => each !== present);
    case 'pause':
      return become({ paused: change.paused });
    case 'ask':
      return become(unanswered);
    case 'report':
      return change.asked === present.asked ? become({ report: change.report }) : listeners;
  }
}
