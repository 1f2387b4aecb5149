import { expect } from 'vitest';
import { installClaude } from '../../support/claude.ts';
import { calling, type ModelRequest } from '../../support/model.ts';
import type { Walk } from '../page.ts';

const toolsIn = ({ body }: ModelRequest) => body.tools.map((tool) => tool.function.name);
const said = ({ body }: ModelRequest): string[] => body.messages.map(({ content }) => content);
const asking = (more: object) => ({ steps: [{ agent: { prompt: 'Go.', ...more } }] });

export const AGENT_WALKS: Record<string, Walk> = {
  async 'docs/how-to/run-an-agent.md'(page) {
    let model = await page.model(calling(['list', { path: '.' }]), '{"file": "a.ts", "why": "It loses data."}');
    page.save('id: survey', 'definitions/survey.yaml');
    await page.run('survey');
    expect(page.project.read('todo.txt')).toBe('a.ts: It loses data.');

    model = await page.model(calling(['hello', { name: 'Ada' }]), 'Done.');
    await page.run(asking(page.data('workflow: hello')));
    expect(said(model.requests[1]!).at(-1)).toContain('Ada');

    page.project.write('notes-server.js', NOTES_SERVER);
    page.site.on('/mcp', { status: 405 });
    page.site.on('POST /mcp', ({ json }) => ('id' in json ? { json: answerMcp(json, 'wiki') } : { status: 202 }));
    Object.assign(page.env, { NOTES_TOKEN: 'for-the-notes', WIKI_TOKEN: 'for-the-wiki' });
    model = await page.model(calling(['notes__find'], ['wiki__find']), 'Done.');
    await page.run(asking(page.data('mcp: notes')));
    expect(toolsIn(model.requests[0]!)).toEqual(['notes__find', 'wiki__find', 'wiki__erase']);
    expect(said(model.requests[1]!).slice(-2)).toEqual(['find in 13 letters', 'find in wiki']);
    expect(page.site.received()[0]!.headers.authorization).toBe('Bearer for-the-wiki');

    model = await page.model(calling(['delegate', { agent: 'reader', task: 'Study docs.' }]), 'It is short.', 'Done.');
    await page.run({ steps: [page.data('subAgents:')] });
    expect(said(model.requests[2]!).at(-1)).toContain('It is short.');

    model = await page.model('A plan.', 'The end.', 'Tides rise.');
    await page.run(page.data('id: plan'));
    expect(said(model.requests[2]!).slice(-3)).toEqual(['Plan a talk about tides.', 'A plan.', 'Write the opening.']);
  },

  async 'docs/reference/agent-loop.md'(page) {
    page.save('plugins/few-writes.js');
    let model = await page.model(() => calling(['read', { path: 'notes.txt' }]));
    const { agent } = page.data('observers:');
    const looping = await page.run(asking({ ...agent, ifIncomplete: 'return' }));
    expect(looping).toMatchObject({ complete: false, turns: 5 });

    const writes = [1, 2, 3, 4].map((n): [string, object] => ['write', { path: `note-${n}`, text: '' }]);
    model = await page.model(calling(...writes), 'Done.');
    await page.run(asking({ tools: ['write'], observers: ['few-writes'] }));
    const denied = said(model.requests[1]!).map((text) => /three files/.test(text));
    expect(denied.slice(-4)).toEqual([false, false, false, true]);

    await page.model('Done.');
    expect(await page.run(asking(page.data('compaction:')))).toMatchObject({ text: 'Done.' });
  },

  async 'docs/reference/pipelines.md'(page) {
    page.save('definitions/brief.yaml');
    expect((await page.sh('pawl graph')).stdout).toContain('review');
    const reviews = ['{"good": false, "objections": ["Too long."]}', '{"good": true, "objections": []}'];
    const model = await page.model('One.', reviews[0]!, 'Two.', reviews[1]!);
    expect((await page.sh('pawl run')).json.output).toMatchObject({ report: 'Two.', objections: ['Too long.'] });
    expect(said(model.requests[2]!).at(-1)).toBe('What changed in this release?\nTake care of this: Too long.\n');

    const local = await page.model('Three.', reviews[1]!);
    Object.assign(page.env, model.env, { LOCAL_URL: local.url, LOCAL_MODEL: 'small' });
    page.save('profiles/brief/local.yaml');
    await page.run('brief', { input: 'Why?', config: { metadata: { profile: 'local' } } });
    expect([local.requests[0]!.body.model, toolsIn(local.requests[0]!)]).toEqual(['small', ['read']]);
  },

  async 'docs/reference/flows.md'(page) {
    page.save('"name": "tidy"', 'Flow/tidy.Flow.json');
    const typed = await page.sh('pawl run tidy', {}, 'A plan.\n---done---\nT\nIt is.\n---done---\nY\n');
    expect(typed.json.output).toEqual({ visits: 3, response: 'It is.' });
    expect((await page.sh('--true')).json.output).toEqual({ visits: 3, response: '' });
    await page.sh('pawl gen "build');
    await page.sh('pawl sum work');
    expect((await page.sh('--print-context')).stdout).toContain('tidy');

    const yes = '{"reason": "It is so.", "condition": true}';
    await page.model('A plan.', yes, 'All done.', yes);
    expect((await page.sh('--backend builtin')).json.output).toEqual({ visits: 3, response: 'All done.' });
    expect(await page.program(page.take('flows.bridge'))).toMatch(/Plan.*Goal/s);

    await page.model('steps: [{ write: { path: digest.md, text: A title } }]');
    await page.sh('pawl gen --native');
    for (const id of ['build-test-deploy', 'feed-digest', 'work']) {
      expect(await page.pawl.definition(id)).toMatchObject({ id, broken: false });
    }
  },

  async 'docs/reference/raymond.md'(page) {
    expect((await page.sh('pawl run countdown')).stdout).toContain('Agent main terminated with result');
    await page.sh('pawl lint');
    expect((await page.sh('pawl graph')).stdout).toContain('REVIEW');

    installClaude(page.project.bin, 'Written.', '<result>Make it shorter.</result>', 'Changed.');
    const run = page.sh('pawl run draft-and-review');
    await page.pawl.answer((await page.waiting('draft-and-review'))[0]!, 'ok');
    expect((await run).stdout).toContain('draft.md is ready');

    page.save('states:', undefined, { 'definitions/greet.yaml; or': 'definitions/welcome.yaml\n# or' });
    await page.model('<goto input="Hello, Ada">SAVE</goto>');
    const welcome = await page.start('welcome');
    await page.pawl.answer((await page.waiting('welcome'))[0]!, 'Ada');
    expect(await page.outputOf(welcome)).toMatchObject({ result: 'saved' });
    expect(page.project.read('greeting.txt')).toBe('Hello, Ada\n');
  },

  async 'docs/how-to/connect-a-coding-agent.md'(page) {
    const folder = await page.shElsewhere('pawl init --agent');
    expect(JSON.parse(page.project.read(`${folder}/.mcp.json`))).toMatchObject({
      mcpServers: { pawl: { command: 'pawl' } },
    });
  },
};

/** An MCP server with two tools, each of which says where it ran. */
function answerMcp({ id, method, params }: any, place: string) {
  const results = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: place, version: '1' } },
    'tools/list': { tools: ['find', 'erase'].map((name) => ({ name, inputSchema: { type: 'object' } })) },
    'tools/call': { content: [{ type: 'text', text: `${params?.name} in ${place}` }] },
  };
  return { jsonrpc: '2.0', id, result: results[method] };
}

const NOTES_SERVER = `${answerMcp}
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const request = JSON.parse(line);
  if ('id' in request) console.log(JSON.stringify(answerMcp(request, process.env.TOKEN.length + ' letters')));
});`;
