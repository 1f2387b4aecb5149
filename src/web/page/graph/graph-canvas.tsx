import { ZoomIn, ZoomOut } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import type { Graph, GraphNode } from '../../../protocol/graph.ts';
import { IconButton } from '../parts/icon-button.tsx';
import { lastPage, Pager } from '../parts/pager.tsx';
import { toneOf } from '../parts/text.tsx';
import { type Drawing, graphWindow, layOut, partOf, WINDOW } from './lay-out.ts';

const ZOOM_STEP = 1.25;
/** A wide graph shrinks to fit, but scrolls rather than become too small to read. */
const SMALLEST_FIT = 0.75;

export interface GraphProps {
  graph: Graph;
  /** Each node's state in a run. If this is given, a node that it lacks is drawn as not reached. */
  states?: Record<string, { state: string; visits: number }>;
  selected?: string;
  /** The node to keep in view while none is selected. */
  focus?: string;
  onSelect?(node: GraphNode): void;
}

export function GraphCanvas({ graph, states, selected, focus, onSelect }: GraphProps) {
  const [zoom, setZoom] = useState(1);
  const [turnedTo, turnTo] = useState<{ part: number; selected?: string }>();
  const wanted = turnedTo && turnedTo.selected === selected ? turnedTo.part : partOf(graph, selected ?? focus);
  // An edit can shorten the graph.
  const part = Math.min(wanted, lastPage(graph.nodes.length, WINDOW));
  const { width, height, nodes, edges } = useMemo(() => layOut(graphWindow(graph, part)), [graph, part]);

  const scroller = useRef<HTMLDivElement>(null);
  const centre = nodes.find(({ id }) => id === (selected ?? focus)) ?? nodes[0];
  const [x, y] = [(centre?.x ?? 0) / width, (centre?.y ?? 0) / height];
  useEffect(() => {
    const box = scroller.current;
    box?.scrollTo(x * box.scrollWidth - box.clientWidth / 2, y * box.scrollHeight - box.clientHeight / 2);
  }, [x, y]);

  return (
    <div className="graph">
      <h2 className="card-title">
        <span className="grow">Graph</span>
        <Pager page={part} size={WINDOW} total={graph.nodes.length} onTurn={(to) => turnTo({ part: to, selected })} />
        <IconButton label="Zoom out" Icon={ZoomOut} onClick={() => setZoom(zoom / ZOOM_STEP)} />
        <IconButton label="Zoom in" Icon={ZoomIn} onClick={() => setZoom(zoom * ZOOM_STEP)} />
      </h2>
      <div className="canvas" ref={scroller}>
        <svg
          aria-label="The steps, and the ways between them"
          viewBox={`0 0 ${width} ${height}`}
          style={{ width: `calc(clamp(${width * SMALLEST_FIT}px, 100%, ${width}px) * ${zoom})` }}
        >
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0 0L8 4L0 8z" />
          </marker>
          {edges.map(({ from, to, label, path, dashed, text, x, y }) => (
            <g key={`${from} ${to} ${label}`} className={`edge ${dashed ? 'dashed' : ''}`}>
              <path d={path} markerEnd="url(#arrow)" />
              {text && (
                <text x={x} y={y}>
                  {text}
                </text>
              )}
            </g>
          ))}
          {nodes.map((node) => (
            <Box key={node.id} node={node} states={states} selected={selected} onSelect={onSelect} />
          ))}
        </svg>
      </div>
    </div>
  );
}

function Box({ node, states, selected, onSelect }: Omit<GraphProps, 'graph'> & { node: Drawing['nodes'][number] }) {
  const { id, x, y, width, height, text, label, kind } = node;
  const at = `translate(${x - width / 2} ${y - height / 2})`;
  if (id === 'start' || id === 'end') {
    return (
      <g className="node terminal" transform={at}>
        <rect width={width} height={height} rx={height / 2} />
        <text x={width / 2} y={height / 2}>
          {text}
        </text>
      </g>
    );
  }
  const { state, visits = 0 } = states?.[id] ?? {};
  // An `each` counts its items as visits, and the steps within it tell that number better.
  const note = [kind, state, visits > 1 && kind !== 'each' && `×${visits.toLocaleString('en')}`]
    .filter(Boolean)
    .join(' · ');
  const pressable = onSelect && {
    role: 'button',
    tabIndex: 0,
    'aria-label': `${label}: ${note}`,
    'aria-pressed': id === selected,
    onClick: () => onSelect(node),
    onKeyDown: ({ key }: { key: string }) => key === 'Enter' && onSelect(node),
  };
  return (
    <g className={`node ${state ? toneOf(state) : states ? 'unreached' : ''}`} transform={at} {...pressable}>
      <title>{label}</title>
      <rect width={width} height={height} rx={7} />
      <text x={width / 2} y={14}>
        {text}
      </text>
      <text className="note" x={width / 2} y={30}>
        {note}
      </text>
    </g>
  );
}
