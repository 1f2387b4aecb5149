import { statSync } from 'node:fs';
import { orUndefined } from '../../protocol/errors.ts';

/** Like `statSync`, but undefined for a path that cannot be reached for any reason. */
export const statOf = (path: string) => orUndefined(() => statSync(path, { throwIfNoEntry: false }));
