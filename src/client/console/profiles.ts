import { readTargets } from '../../project/chrome/browser-targets.ts';
import { environmentOf } from '../../project/folder/dot-env.ts';
import { practiceProfile } from '../../project/supervisor/practice.ts';
import { readLease } from '../../project/temporal/leases.ts';
import type { LeaseTicket } from '../../protocol/lease.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';

export interface BrowserProfile {
  /** The browser's user data folder. */
  profile: string;
  /** The targets that use the profile. The practice browser has none, since it stands in for all. */
  targets: { platform: string; cdpPort: number }[];
  /** The run that holds it, then those that wait, in arrival order. */
  line: Pick<LeaseTicket, 'runId' | 'platform' | 'since'>[];
}

/** Each target's profile, and the practice browser's while it is in use. */
export async function listProfiles(session: Session): Promise<BrowserProfile[]> {
  const { project } = session;
  const all = Object.values(readTargets(project, environmentOf(project)));
  const folders = new Set([...all.map(({ profile }) => profile), practiceProfile(project)]);
  const profiles = await inBatches([...folders], async (profile) => {
    const line = await session.look(async (temporal) => (temporal ? readLease(temporal, profile) : []));
    return {
      profile,
      targets: all.filter((each) => each.profile === profile).map(({ platform, cdpPort }) => ({ platform, cdpPort })),
      line: line.map(({ runId, platform, since }) => ({ runId, platform, since })),
    };
  });
  return profiles.filter(({ targets, line }) => targets.length > 0 || line.length > 0);
}
