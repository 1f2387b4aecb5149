import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from 'lucide-react';
import { IconButton } from './icon-button.tsx';

interface Props {
  /** From 0. */
  page: number;
  size: number;
  total: number;
  onTurn(page: number): void;
}

export const lastPage = (total: number, size: number) => Math.max(0, Math.ceil(total / size) - 1);

export function Pager({ page, size, total, onTurn }: Props) {
  const last = lastPage(total, size);
  if (last === 0) return null;
  const [from, to, all] = [page * size + 1, Math.min(total, (page + 1) * size), total].map((n) =>
    n.toLocaleString('en'),
  );
  const turn = (label: string, target: number, Icon: typeof ChevronLeft) => (
    <IconButton
      label={label}
      Icon={Icon}
      disabled={target === page || target < 0 || target > last}
      onClick={() => onTurn(target)}
    />
  );
  return (
    <span className="pager faint">
      {turn('First page', 0, ChevronsLeft)}
      {turn('Previous page', page - 1, ChevronLeft)}
      {from}–{to} of {all}
      {turn('Next page', page + 1, ChevronRight)}
      {turn('Last page', last, ChevronsRight)}
    </span>
  );
}
