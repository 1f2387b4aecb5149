import { findDefinition, previewPlan } from '../project/catalog/catalog.ts';
import { type Mask, masker } from '../project/folder/mask.ts';
import type { Project } from '../project/folder/project.ts';
import { type Variables, variablesIn } from '../project/folder/variable-kinds.ts';
import { readSeal, unseal } from '../project/supervisor/seal.ts';
import { ask } from '../project/supervisor/socket.ts';
import { orUndefined } from '../protocol/errors.ts';
import { shellCommand } from '../protocol/shell-command.ts';
import type { Channel } from './channels/channel.ts';
import type { Post } from './post.ts';
import type { Matter } from './subjects.ts';

/** Hides the secrets of the environment, and those of the channels themselves. */
export function projectMask(env: Variables, channels: Channel[]): Mask {
  const own = channels.flatMap(({ secrets }) => secrets).map((secret, at) => [`CHANNEL_SECRET_${at}`, secret]);
  return masker({ ...env, ...Object.fromEntries(own) }, {}, []);
}

/**
 * What may be shown of a matter, and the mask to show it through. A step masks what it yields, but a secret can also
 * reach a draft or an error through a run's input or config. If such a value has been lost, only a pointer is shown.
 */
export async function screen(post: Post, matter: Matter): Promise<{ shown: Matter; mask: Mask }> {
  const { project, env } = post;
  const { runId, workflow } = originOf(matter);
  if (runId === undefined || workflow === undefined) return { shown: matter, mask: post.mask };
  const { shell, lost } = await recoverShell(project, runId, env);
  if (lost.length > 0) return { shown: pointerTo(workflow, runId, lost), mask: post.mask };
  const plan = orUndefined(() => previewPlan(project, findDefinition(project, workflow)));
  const maskOfRun = masker({ ...env, ...shell }, plan?.env ?? {}, plan?.secrets ?? []);
  return { shown: matter, mask: (text) => post.mask(maskOfRun(text)) };
}

function originOf(matter: Matter): { runId?: string; workflow?: string } {
  if (matter.kind === 'effect') return { runId: matter.entry.hold?.owner.runId, workflow: matter.workflow };
  return matter.kind === 'item' ? matter.item : matter;
}

/** A supervisor that has restarted no longer has a run's shell, but may have seen its values in another. */
async function recoverShell(project: Project, runId: string, env: Variables) {
  const seal = readSeal(project, runId);
  const names = seal?.givenSecrets ?? [];
  const { launch, candidates } = (await ask(project, 'getLaunch', { runId, names })) ?? {};
  if (launch || !seal) return { shell: variablesIn(launch?.env ?? {}), lost: [] };
  const shell = await unseal(seal, (name) => (names.includes(name) ? [env[name], ...(candidates?.[name] ?? [])] : []));
  return { shell, lost: names.filter((name) => !Object.hasOwn(shell, name)) };
}

const pointerTo = (workflow: string, runId: string, lost: string[]): Matter => ({
  kind: 'plain',
  title: `${workflow}: a run needs a look`,
  text: `This notice is not shown. The run was given ${lost.join(', ')}, which pawl has forgotten and so cannot mask.`,
  advice: `At the computer: ${shellCommand('pawl', 'logs', runId)}`,
});
