// The supervisor's process. It lives for days, so it imports no large library.
import { projectAt, stateFolder } from '../../project/folder/project.ts';
import { messageOf } from '../../protocol/errors.ts';
import { claimSocket } from './claim-socket.ts';
import { Supervisor } from './supervisor.ts';

const [root = '.', stateDir] = process.argv.slice(2);
const project = projectAt(root, stateDir);

try {
  stateFolder(project, 'supervisor');
  const supervisor = new Supervisor(project);
  const isStillOurs = await claimSocket(project, (socket) => void supervisor.serve(socket));
  if (!isStillOurs) process.exit(0);
  supervisor.start(isStillOurs);
  // The command that started us may be gone already.
  process.send?.('listening', undefined, undefined, () => {});
} catch (error) {
  process.stderr.write(messageOf(error), () => process.exit(1));
}
