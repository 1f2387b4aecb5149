import { lazy, Suspense } from 'react';
import type { DifferenceProps } from './difference-rows.tsx';
import { Pending } from './text.tsx';

const Rows = lazy(async () => ({ default: (await import('./difference-rows.tsx')).DifferenceRows }));

/** Two texts, old beside new, or old above new where there is no room. The library is loaded when it is first shown. */
export function Difference(props: DifferenceProps) {
  return (
    <Suspense fallback={<Pending error={null} />}>
      <Rows {...props} />
    </Suspense>
  );
}
