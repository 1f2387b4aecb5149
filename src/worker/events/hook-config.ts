import { soundPlan } from '../../project/catalog/sound-plan.ts';
import type { Project } from '../../project/folder/project.ts';
import type { WebhookSetting } from '../../protocol/events.ts';
import type { ValueMap } from '../../protocol/value.ts';

export const NO_CONFIG =
  'Its definition is broken or gone, and its "if" or "key" reads "config", so events are refused.';

/** `config` as a name in an expression, and not as a field such as `input.json.config`. */
const READS_CONFIG = /\{\{.*(?<![\w.])config\b/s;

/** What a webhook's `if` and `key` see as `config`. Undefined only if they need it and the definition is broken. */
export function configFor(project: Project, id: string, setting: WebhookSetting): ValueMap | undefined {
  const isRead = [setting.if, setting.key].some((written) => READS_CONFIG.test(String(written)));
  return isRead ? soundPlan(project, id)?.procedures[id]?.config : {};
}
