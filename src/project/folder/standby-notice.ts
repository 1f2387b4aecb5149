import type { Project } from './project.ts';
import { standbyOf } from './state-identity.ts';

const GO_ON = '`pawl up --go-on`';

/** What to tell the user of a state folder in which nothing may act; undefined for any other. */
export function standbyNotice(project: Project): string | undefined {
  const standby = standbyOf(project);
  if (standby === 'told') return `Nothing runs here, since \`pawl down --standby\`. Let it go on with ${GO_ON}.`;
  if (!standby) return undefined;
  return (
    `Nothing runs here: ${project.stateDir} is a copy or was restored, so its open runs and schedules could repeat ` +
    'what the original has done. Stop the original, bring its keys over with `pawl ledger export` and ' +
    `\`pawl ledger import\`, and then say ${GO_ON}. For a separate project, run \`pawl down\` and delete that folder, ` +
    'which forgets all runs, schedules and keys.'
  );
}
