import { withDotEnv } from '../../project/folder/dot-env.ts';
import { variablesIn } from '../../project/folder/variable-kinds.ts';
import { readSeal, unseal } from '../../project/supervisor/seal.ts';
import { ask } from '../../project/supervisor/socket.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { InboxItem } from '../../protocol/run.ts';
import type { Session } from '../session.ts';
import { listInbox, requireItem, settleItem } from './inbox.ts';

/** Gives a waiting run the variables of its shell again. Refused unless `env`, or `.env`, has the same values. */
export async function supply(session: Session, given: string | InboxItem, env: NodeJS.ProcessEnv): Promise<InboxItem> {
  const { project } = session;
  const item = await requireItem(session, given);
  if (item.kind === 'environment') {
    const objection = await objectionTo(session, item, env);
    if (objection) throw new PawlError('refused', `Item ${item.id} still waits: ${objection}`);
    if (!(await session.use(() => ask(project, 'addShell', { env: variablesIn(env) })))) {
      throw new PawlError(
        'refused',
        `Item ${item.id} still waits: no supervisor runs here. Start one with \`pawl up\`.`,
      );
    }
  }
  return settleItem(session, item, { kind: 'environment' });
}

/** Supplies each waiting run whose values `env` has. */
export async function supplyAllThatFit(session: Session, env: NodeJS.ProcessEnv): Promise<void> {
  for (const item of await listInbox(session)) {
    if (item.kind !== 'environment') continue;
    try {
      await supply(session, item, env);
    } catch (error) {
      if (!(error instanceof PawlError && ['refused', 'already-settled'].includes(error.code))) throw error;
    }
  }
}

async function objectionTo({ project }: Session, item: InboxItem, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const seal = readSeal(project, item.runId);
  if (!seal) return `its run began on another machine. Run \`${item.command}\` there.`;
  const { variables = [] } = item;
  const settings = withDotEnv(project, {});
  const found = await unseal(seal, (name) => (variables.includes(name) ? [env[name], settings[name]] : []));
  const isSettled = (name: string) => Object.hasOwn(found, name) || (seal.lentTo && Object.hasOwn(settings, name));
  const faults = variables
    .filter((name) => !isSettled(name))
    .map((name) => (env[name] === undefined ? `${name} is not set` : `${name} has another value`));
  if (faults.length === 0) return undefined;
  return `here ${faults.join(', and ')}. Run \`${item.command}\` from a shell with the values that the run began with.`;
}
