import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './chrome.ts';
import { eventually } from './eventually.ts';

const program = process.env.PAWL_TEST_MAILPIT;

/** For `describe.skipIf`. In CI nothing is skipped, so there a missing mailpit fails its tests. */
export const withoutMailpit = !program && !process.env.CI;
if (withoutMailpit) console.warn('Skipping the tests on mail: PAWL_TEST_MAILPIT does not name a mailpit program.');

export type Mailpit = Awaited<ReturnType<typeof startMailpit>>;

/** A real SMTP server on loopback that takes any login, and mail for example.com alone. It passes nothing on. */
export async function startMailpit() {
  if (!program) throw new Error('Set PAWL_TEST_MAILPIT to the path of a mailpit program.');
  const folder = mkdtempSync(join(process.env.PAWL_TEST_TMP ?? tmpdir(), 'mailpit-'));
  const [webPort, smtpPort] = [await freePort(), await freePort()];
  const flags = [
    ...['--listen', `127.0.0.1:${webPort}`, '--smtp', `127.0.0.1:${smtpPort}`, '--database', join(folder, 'mail.db')],
    ...['--disable-version-check', '--smtp-disable-rdns', '--smtp-auth-accept-any', '--smtp-auth-allow-insecure'],
    ...['--smtp-allowed-recipients', '@example\\.com$'],
  ];
  const server = spawn(program, flags, { env: {}, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const get = (path: string) => fetch(`http://127.0.0.1:${webPort}/api/v1${path}`);
  const json = async (path: string): Promise<any> => (await get(path)).json();

  let mishap: { at: RegExp; befall: (sender: Socket) => unknown } | undefined;
  const front = createServer((sender) => {
    const receiver = connect(smtpPort, '127.0.0.1');
    for (const socket of [sender, receiver]) {
      socket.on('error', () => {}).on('close', () => [sender.destroy(), receiver.destroy()]);
    }
    sender.pipe(receiver);
    receiver.on('data', (reply) => {
      if (!mishap?.at.test(String(reply))) return void sender.write(reply);
      const { befall } = mishap;
      mishap = undefined;
      befall(sender);
    });
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  await eventually(() => json('/messages'));

  return {
    /** Its host and port, behind a front that can lose a reply. */
    address: `127.0.0.1:${(front.address() as AddressInfo).port}`,
    /** The server's next reply that fits is withheld, and `befall` gets the sender's socket. */
    onReply(at: RegExp, befall: (sender: Socket) => unknown) {
      mishap = { at, befall };
    },
    /** The messages whose subject has this text, oldest first, each with its `raw` source. */
    async messages(subject: string): Promise<any[]> {
      const listed = (await json('/messages?limit=500')).messages.filter(({ Subject }: any) =>
        Subject.includes(subject),
      );
      const whole = async ({ ID }: any) => ({
        ...(await json(`/message/${ID}`)),
        raw: await (await get(`/message/${ID}/raw`)).text(),
      });
      return Promise.all(listed.reverse().map(whole));
    },
    async close() {
      server.kill('SIGKILL');
      front.close();
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
