import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { packageRoot } from '../../src/project/folder/build.ts';
import { eventually } from './eventually.ts';
import { TestProject } from './project.ts';
import { type Site, startSite } from './site.ts';

/** A project and a site for one test file, with shorthands for what its tests do all the time. */
export function projectAndSite() {
  const project = new TestProject();
  let site: Site;
  beforeAll(async () => {
    [site] = await Promise.all([startSite({ 'POST /*': { json: { ok: true } } }), project.up()]);
  });
  afterAll(() => Promise.all([project.close(), site.close()]));

  const json = async (...args: string[]) => (await project.pawl(args)).json;
  return {
    project,
    site: () => site,
    json,
    post: (path: string, text = 'x') => ({ url: site.url + path, method: 'POST', json: { text } }),
    posted: (path: string) => site.received(`POST ${path}`).map(({ json, body }) => json?.text ?? body),
    start: async (...args: string[]): Promise<string> => (await json('start', ...args)).runId,
    /** Waits until this many of the run's items are in the inbox. Asks Temporal, which is cheaper than a command. */
    async inboxOf(runId: string, count = 1): Promise<any[]> {
      const handle = (await project.connect()).client.workflow.getHandle(runId);
      return eventually(async () => {
        const { inbox = [] }: any = (await handle.describe()).memo?.pawl ?? {};
        return inbox.length >= count && inbox;
      });
    },
    /** Types the command in a message that ends with these flags, as a shell would take it. */
    typeFrom(message: string, flags: string) {
      const command = message.split('`').find((part) => part.startsWith('pawl ') && part.endsWith(` ${flags}`));
      const script = `pawl() { node "$PAWL" "$@"; }; ${command}`;
      return project.start('sh', ['-c', script], { env: { PAWL: join(packageRoot, 'bin/pawl.js') } }).done;
    },
  };
}
