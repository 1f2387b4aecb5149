import type { LogEntry, RunProgress } from '../../client/index.ts';
import { type Colors, oneLine, plain, roughly, stderrColors } from '../text.ts';

const SPINNER = [...'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'];
const MAX_ACTIVE_STEPS = 5;

const STYLES = {
  started: { symbol: '▸', color: 'dim' },
  finished: { symbol: '✓', color: 'green' },
  skipped: { symbol: '-', color: 'dim' },
  failed: { symbol: '✗', color: 'red' },
  waiting: { symbol: '…', color: 'yellow' },
  note: { symbol: '•', color: 'cyan' },
  warning: { symbol: '!', color: 'yellow' },
  print: { symbol: ' ', color: 'dim' },
  output: { symbol: '│', color: 'dim' },
} as const;

export function logLine({ time, event, step, text }: LogEntry, c: Colors): string {
  const { symbol, color } = STYLES[event] ?? STYLES.note;
  const clock = new Date(time).toTimeString().slice(0, 8);
  const head = [c.dim(clock), c[color](symbol), step && c.bold(oneLine(step))].filter(Boolean).join(' ');
  const body = plain(text).trimEnd() || (event === 'output' ? '' : event);
  return `${head} ${body.replaceAll('\n', `\n${' '.repeat(clock.length + 3)}`)}`;
}

export function activeLines(active: RunProgress['active']): string[] {
  const lines = active.slice(0, MAX_ACTIVE_STEPS).map(({ step, doing }) => oneLine(step ? `${step}: ${doing}` : doing));
  return active.length > lines.length ? [...lines, `and ${active.length - lines.length} more`] : lines;
}

export function progressFooter({ status, stepsCompleted, stepsTotal, active }: RunProgress, ms: number): string {
  const c = stderrColors;
  const width = (process.stderr.columns || 80) - 3;
  const spinner = SPINNER[Math.floor(ms / 100) % SPINNER.length];
  return [
    `${c.cyan(spinner)} ${status} ${c.dim(`${stepsCompleted}/${stepsTotal} steps, ${roughly(ms)}`)}`,
    ...activeLines(active).map((line) => c.dim(`  ${oneLine(line, width)}`)),
  ].join('\n');
}
