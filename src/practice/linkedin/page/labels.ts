import { find } from '../../dom.ts';
import { LABELS } from '../labels.ts';

export const labels = find('main').lang === 'de' ? LABELS.de : LABELS.en;
