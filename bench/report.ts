import type { Figure } from './measure.ts';

export const isMissed = ({ amount, againstAmount, target }: Figure) =>
  target !== undefined && !(amount / againstAmount <= target);

export function table(figures: Figure[]): string {
  const heads = ['measure', 'pawl', 'against', 'that', 'ratio', 'target', 'result'];
  const rows = figures.map((figure) => {
    const { what, amount, against, againstAmount, target } = figure;
    const verdict = target === undefined ? ['none', ''] : [`≤ ${target}×`, isMissed(figure) ? '**missed**' : 'met'];
    const show = figure.unit === 'bytes' ? size : duration;
    return [
      what,
      show(amount),
      against,
      show(againstAmount),
      `${(amount / againstAmount).toPrecision(3)}×`,
      ...verdict,
    ];
  });
  return [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function duration(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function size(bytes: number): string {
  if (bytes < 1e3) return `${bytes.toFixed(0)} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toPrecision(3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
