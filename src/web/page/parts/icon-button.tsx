import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

export function IconButton({ label, Icon, ...rest }: { label: string; Icon: LucideIcon } & ComponentProps<'button'>) {
  return (
    <button type="button" className="quiet" aria-label={label} {...rest}>
      <Icon />
    </button>
  );
}
