// Starts a workflow from your own program, follows its log and prints its output:
//
//   npx tsx examples/trigger-run.ts WORKFLOW [CONFIG_JSON]
import { Pawl, PawlError } from 'pawl';

const [workflow = '', config = '{}'] = process.argv.slice(2);
const pawl = new Pawl();

try {
  const { runId } = await pawl.start(workflow, { config: JSON.parse(config) });
  for await (const { step = '', event, text } of pawl.logs(runId, { follow: true })) console.error(step, event, text);

  const record = await pawl.wait(runId);
  console.log(JSON.stringify(record.output));
  if (record.status !== 'success') {
    console.error(`The run ended ${record.status}: ${record.error}`);
    process.exitCode = 1;
  }
} catch (error) {
  if (!(error instanceof PawlError)) throw error;
  console.error(`Nothing was run (${error.code}): ${error.message}`);
  process.exitCode = 2;
} finally {
  await pawl.close();
}
