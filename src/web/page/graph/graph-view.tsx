import { lazy, Suspense } from 'react';
import { Pending } from '../parts/text.tsx';
import type { GraphProps } from './graph-canvas.tsx';

const Canvas = lazy(async () => ({ default: (await import('./graph-canvas.tsx')).GraphCanvas }));

/** A graph, whose layout library is loaded when the first one is shown. */
export function GraphView(props: GraphProps) {
  return (
    <Suspense fallback={<Pending error={null} />}>
      <Canvas {...props} />
    </Suspense>
  );
}
