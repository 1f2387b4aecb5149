import { Graph as Dagre, layout } from '@dagrejs/dagre';
import { clip } from '../../../protocol/clip.ts';
import type { Graph, GraphEdge, GraphNode } from '../../../protocol/graph.ts';

const CHARACTER_WIDTH = 7;
const LONGEST_LABEL = 30;

interface Point {
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  /** `x` and `y` are the centre. */
  nodes: (GraphNode & Point & { width: number; height: number; text: string })[];
  edges: (GraphEdge & Partial<Point> & { path: string; text: string })[];
}

export function layOut({ nodes, edges }: Graph): Drawing {
  const dagre = new Dagre({ multigraph: true }).setGraph({ nodesep: 24, ranksep: 22, marginx: 16, marginy: 16 });
  const boxes = nodes.map((node) => {
    const text = clip(node.label, LONGEST_LABEL);
    const terminal = node.id === 'start' || node.id === 'end';
    const size = terminal ? { width: 60, height: 24 } : { width: Math.max(156, widthOf(text) + 28), height: 42 };
    dagre.setNode(node.id, { ...size });
    return { ...node, ...size, text };
  });
  const lines = edges.map((edge, index) => {
    const text = clip(edge.label ?? '', LONGEST_LABEL);
    dagre.setEdge(edge.from, edge.to, text ? { width: widthOf(text), height: 14, labelpos: 'c' } : {}, String(index));
    return { ...edge, text };
  });
  layout(dagre);
  const { width = 0, height = 0 } = dagre.graph();
  return {
    width,
    height,
    nodes: boxes.map((box) => ({ ...box, x: dagre.node(box.id).x ?? 0, y: dagre.node(box.id).y ?? 0 })),
    edges: lines.map((line, index) => {
      const { x, y, points = [] } = dagre.edge(line.from, line.to, String(index));
      return { ...line, x, y, path: smoothPath(points) };
    }),
  };
}

/** Chinese, Japanese and Korean characters are about twice as wide. */
const widthOf = (text: string) => (text.length + (text.match(/[\u2e80-\uffff]/g)?.length ?? 0)) * CHARACTER_WIDTH;

/** A path through the first and last points, with the bends between them rounded. */
function smoothPath(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${x} ${y}`;
      return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
    })
    .join('');
}

/** More steps than this take too long to lay out, and no one can take them in. */
export const WINDOW = 150;

/** Which part of a long graph holds a node. */
export function partOf({ nodes }: Graph, id: string | undefined): number {
  const index = nodes.findIndex((node) => node.id === id);
  return Math.floor(Math.max(0, index) / WINDOW);
}

/** The nodes of one part, in the order of the definition, and the edges among them. */
export function graphWindow(graph: Graph, part: number): Graph {
  const nodes = graph.nodes.slice(part * WINDOW, (part + 1) * WINDOW);
  const ids = new Set(nodes.map(({ id }) => id));
  return { nodes, edges: graph.edges.filter(({ from, to }) => ids.has(from) && ids.has(to)) };
}
