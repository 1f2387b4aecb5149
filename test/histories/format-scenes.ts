import { eventually } from '../support/eventually.ts';
import { calling, serveModel } from '../support/model.ts';
import type { Stage, Takes } from './stage.ts';

/** Agents, the other formats, and what starts runs. */
export async function playFormatScenes({ project, pawl, succeeds, oneOf }: Stage): Promise<Takes> {
  const model = await serveModel(({ body }) =>
    body.tools && body.messages.at(-1).role === 'user' ? calling(['list', { path: '.' }]) : 'Done.',
  );
  const launch = { env: { ...project.env, ...model.env }, cwd: project.root };

  try {
    project.define({ id: 'agent', steps: [{ agent: { prompt: 'Look around.', tools: ['list'] } }] });
    project.write('definitions/pipeline.json', {
      pipeline_id: 'pipeline',
      agent_definitions: [{ role_id: 'writer' }],
      entry_point: 'draft',
      nodes: [{ node_id: 'draft', role_id: 'writer', prompt_template: 'Write.', output_fields: ['report'] }],
    });
    project.write('definitions/raymond.yaml', {
      id: 'raymond',
      states: {
        START: { sh: `echo '<fork next="ASK">END</fork>'` },
        ASK: { sh: `echo '<ask next="END">Name?</ask>'` },
        END: { sh: 'echo "<result>$RAYMOND_INPUT</result>"' },
      },
    });
    project.write('Flow/session.Flow.json', { components: [{ type: 'dialog', id: 0, mode: 'Goal', prompt: 'Tidy.' }] });
    project.define({ id: 'mended', steps: [{ exec: ['echo', 'first'] }, { read: { path: 'late.txt' } }] });

    const raymond = pawl.start('raymond', launch);
    await pawl.answer(
      await eventually(async () => (await pawl.inbox()).find(({ text }) => text === 'Name?') ?? false),
      'Ada',
    );

    const { session_id } = await pawl.flows.start('session');
    for (const answer of [{ response: 'Done.' }, { condition: true }, { response: '' }]) {
      await pawl.flows.submit(session_id, answer);
    }

    const failed = await pawl.run('mended', launch);
    project.write('late.txt', 'Here now.');
    const runs = {
      'run-retry': await succeeds(pawl.retry(failed.runId, launch)),
      'run-agent': await succeeds(pawl.start('agent', launch)),
      'run-pipeline': await succeeds(pawl.start('pipeline', { ...launch, input: 'A question' })),
      'run-raymond': await succeeds(raymond),
      'run-session': await succeeds({ runId: session_id }),
    };

    const daemon = await pawl.daemon('mended', { ...launch, intervalMs: 1000 });
    await eventually(async () => (await pawl.history('mended')).length >= 4);
    await daemon.stop();
    for (const starter of [daemon, await pawl.orchestrate(['mended', 'agent'], launch)]) {
      for await (const _ of starter.watch());
    }
    return { ...runs, daemon: 'pawl:daemon/mended', batch: await oneOf('pawl:batch') };
  } finally {
    model.close();
  }
}
