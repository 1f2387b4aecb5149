import { findDefinition, previewPlan } from '../project/catalog/catalog.ts';
import { type Mask, masker } from '../project/folder/mask.ts';
import type { Project } from '../project/folder/project.ts';
import { type Variables, variablesIn } from '../project/folder/variable-kinds.ts';
import { fetchLaunch } from '../project/supervisor/launch-context.ts';
import { orUndefined } from '../protocol/errors.ts';
import type { Channel } from './channels/channel.ts';
import type { Matter } from './subjects.ts';

/** Hides the secrets of the environment, and those of the channels themselves. */
export function projectMask(env: Variables, channels: Channel[]): Mask {
  const own = channels.flatMap(({ secrets }) => secrets).map((secret, at) => [`CHANNEL_SECRET_${at}`, secret]);
  return masker({ ...env, ...Object.fromEntries(own) }, {}, []);
}

/** A step masks what it yields, but a secret can also reach a draft or an error through a run's input or config. */
export async function runMask(project: Project, env: Variables, matter: Matter): Promise<Mask> {
  const runId =
    matter.kind === 'item'
      ? matter.item.runId
      : matter.kind === 'effect'
        ? matter.entry.hold?.owner.runId
        : matter.runId;
  if (runId === undefined) return (text) => text;
  const workflow = matter.kind === 'item' ? matter.item.workflow : matter.workflow;
  const plan = workflow ? orUndefined(() => previewPlan(project, findDefinition(project, workflow))) : undefined;
  const shell = variablesIn((await fetchLaunch(project, runId))?.env ?? {});
  return masker({ ...env, ...shell }, plan?.env ?? {}, plan?.secrets ?? []);
}
