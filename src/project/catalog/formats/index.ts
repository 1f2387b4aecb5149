import { flowFormat } from './flow.ts';
import type { Format } from './format.ts';
import { pluginFormat } from './plugin.ts';
import { raymondFormat } from './raymond.ts';

/** Asked in this order. What none of them opens is a native or LocoAgent definition. */
export const FORMATS: Format[] = [flowFormat, pluginFormat, raymondFormat];
