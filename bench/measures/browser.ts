import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findPictures } from '../../src/project/folder/commit-pictures.ts';
import { startChrome } from '../../test/support/chrome.ts';
import { startSite } from '../../test/support/site.ts';
import { agentBrowser } from '../agent-browser.ts';
import { activityTimes } from '../history.ts';
import { alternate, type Figure, type Measure, timed } from '../measure.ts';
import { releasedPawl, VersionProject } from '../released.ts';

const FORM = `<h1>Order</h1><form action=/done>
  <input id=name name=name><input id=city name=city><input id=gift name=gift type=checkbox>
  <select id=size name=size><option>S<option>L</select><button id=send>Send</button></form>`;
const ORDER = { name: 'Ada', city: 'London', size: 'L', gift: 'on' };

/** Each action as a definition has it, and as the CLI takes it. */
const tenActions = (url: string): [object, string[]][] => [
  [{ open: url }, ['open', url]],
  [{ extract: 'h1', as: 'heading' }, ['get', 'text', 'h1']],
  [{ fill: '#name', text: ORDER.name }, ['fill', '#name', ORDER.name]],
  [{ fill: '#city', text: ORDER.city }, ['fill', '#city', ORDER.city]],
  [{ press: 'Tab' }, ['press', 'Tab']],
  [{ select: '#size', value: ORDER.size }, ['select', '#size', ORDER.size]],
  [{ click: '#gift' }, ['click', '#gift']],
  [{ click: '#send' }, ['click', '#send']],
  [{ waitFor: '#receipt' }, ['wait', '#receipt']],
  [{ extract: '#receipt', as: 'receipt' }, ['get', 'text', '#receipt']],
];

async function stepTime(run: Parameters<typeof activityTimes>[0]): Promise<number> {
  const { scheduled, completed } = await activityTimes(run, 'browser', 1);
  return Math.max(...completed) - Math.min(...scheduled);
}

/** What watching writes costs: the same step on this version and on 0.1.0, with a form that only reads and one that posts. */
export const gate: Measure = async (lab) => {
  const pages = { '/get': { html: FORM }, '/post': { html: FORM.replace('<form', '<form method=post') } };
  const site = lab.own(await startSite({ ...pages, '/done': { html: '<p id=receipt>Thanks</p>' } }));
  const { cdpPort, profile } = lab.own(await startChrome());
  const prepare = (project: VersionProject) => {
    project.write('config/browser-targets.json', { targets: { web: { cdpPort, profile } } });
    for (const id of ['get', 'post']) {
      const actions = tenActions(`${site.url}/${id}`).map(([action]) => action);
      project.define({ id, platform: 'web', steps: [{ id: 'form', browser: actions }] });
    }
    return project.runner(lab);
  };
  const before = await prepare(lab.own(new VersionProject(releasedPawl())));
  const now = await prepare(lab.own(new VersionProject()));

  const figures: Figure[] = [];
  const rounds = lab.rounds(15);
  for (const id of ['get', 'post']) {
    const times = await alternate(rounds, {
      before: () => before(id).then(stepTime),
      now: () => now(id).then(stepTime),
    });
    assert.equal(site.received(`${id.toUpperCase()} /done`).length, 2 * (rounds.warmUp + rounds.rounds));
    const what = `Ten browser actions that send a form by ${id.toUpperCase()}`;
    figures.push({ what, amount: times.now, against: 'pawl 0.1.0', againstAmount: times.before, target: 1.3 });
  }
  return figures;
};

/** What remembering costs: the same step with targets that are worked out, which pawl does not remember. */
export const remember: Measure = async (lab) => {
  const site = lab.own(await startSite({ '/': { html: FORM }, '/done': { html: '<p id=receipt>Thanks</p>' } }));
  const { cdpPort, profile } = lab.own(await startChrome());
  const project = lab.project();
  project.write('config/browser-targets.json', { targets: { web: { cdpPort, profile } } });
  const written = JSON.stringify(tenActions(site.url).map(([action]) => action)).replace('"#send"', '$&,"commit":true');
  const workedOut = written.replace(/"(?=#|h1)/g, '"{{ config.nothing }}');
  for (const [id, actions] of Object.entries({ written, 'worked-out': workedOut })) {
    project.define({ id, platform: 'web', config: { nothing: '' }, steps: [{ browser: JSON.parse(actions) }] });
  }

  const time = async (id: string) => stepTime((await project.run(id)).run);
  const memory = join(project.stateDir, 'browser', 'targets');
  const times = await alternate(lab.rounds(15), {
    first() {
      rmSync(memory, { recursive: true, force: true });
      return time('written');
    },
    without: () => time('worked-out'),
    later: () => time('written'),
  });
  assert.equal(readdirSync(memory).length, 1);
  const against = { against: 'the same without', againstAmount: times.without, target: 1.1 };
  return [
    { what: 'Ten browser actions that remember every target', amount: times.first, ...against },
    { what: 'Ten browser actions whose targets are remembered already', amount: times.later, ...against },
  ];
};

/** What a commit costs with its two pictures: the same step without `commit` takes none, and skips the commit's checks. */
export const pictures: Measure = async (lab) => {
  const site = lab.own(await startSite({ '/': { html: FORM }, '/done': { html: '<p id=receipt>Thanks</p>' } }));
  const { cdpPort, profile } = lab.own(await startChrome());
  const project = lab.project();
  project.write('config/browser-targets.json', { targets: { web: { cdpPort, profile } } });
  const plain = JSON.stringify(tenActions(site.url).map(([action]) => action));
  for (const [id, actions] of Object.entries({ plain, commit: plain.replace('"#send"', '$&,"commit":true') })) {
    project.define({ id, platform: 'web', steps: [{ id: 'form', browser: JSON.parse(actions) }] });
  }
  const time = async (id: string) => {
    const { run, record } = await project.run(id);
    assert.equal(Object.keys(findPictures(project, record.runId, 'form') ?? {}).length, id === 'commit' ? 2 : 0);
    return stepTime(run);
  };
  const times = await alternate(lab.rounds(15), { commit: () => time('commit'), plain: () => time('plain') });
  const what = 'Ten browser actions with a commit and its two pictures';
  return [{ what, amount: times.commit, against: 'the same without', againstAmount: times.plain }];
};

/** Filling in and sending a form, on one Chromium, with pawl's worker and the CLI's daemon both attached already. */
export const browser: Measure = async (lab) => {
  const site = lab.own(await startSite({ '/': { html: FORM }, '/done': { html: '<p id=receipt>Thanks</p>' } }));
  const chrome = lab.own(await startChrome());
  const project = lab.project();
  const cli = lab.own(await agentBrowser(project, chrome.cdpPort));
  const actions = tenActions(site.url);
  const web = { cdpPort: chrome.cdpPort, profile: chrome.profile };
  project.write('config/browser-targets.json', { targets: { web } });
  project.define({
    id: 'order',
    platform: 'web',
    steps: [{ id: 'form', browser: actions.map(([action]) => action) }],
    result: '{{ steps.form.receipt[0].text }}',
  });

  const order = async () => {
    const { run, record } = await project.run('order');
    assert.equal(record.output, 'Thanks');
    return run;
  };
  // The CLI takes whichever tab it finds, so it is given its own once pawl has one.
  await order();
  await cli.call(['tab', 'new']);
  const times = await alternate(lab.rounds(5), {
    cli: () =>
      timed(async () => {
        let said = '';
        for (const [, args] of actions) said = await cli.call(args);
        assert.equal(said, 'Thanks');
      }),
    step: () => order().then(stepTime),
    wholeRun: () => timed(order),
  });
  for (const { query } of site.received('/done')) assert.deepEqual(query, ORDER);
  assert.equal((await chrome.tabs()).filter(({ url }) => url.includes('/done')).length, 2);

  const against = { against: 'the `agent-browser` CLI', againstAmount: times.cli };
  return [
    { what: 'Ten browser actions', amount: times.step, ...against, target: 0.25 },
    { what: 'The same, with the start and end of their run', amount: times.wholeRun, ...against },
  ];
};
