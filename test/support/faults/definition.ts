import { findOnPath } from '../../../src/project/system/find-program.ts';
import { type Guard, partsOf, type Style } from './deck.ts';

const PATIENCE = '4s';
/** The latest that the board shows a post. A check's `absent` holds only if `settle` is longer. */
export const LATEST_MS = 2500;
const SETTLE = '3s';

/** Posts each of `config.items` to the board at `url`, and yields what became of each. */
export function postingDefinition(id: string, style: Style, url: string, { dedup }: { dedup: boolean }) {
  const [guard, via] = partsOf(style);
  const { prelude, post, postId, refused, look, rows } = WAYS[via](url, guard);
  const check = {
    steps: [{ id: 'look', ...look }],
    found: `{{ size(${rows}) > 0 }}`,
    absent: `{{ size(${rows}) == 0 }}`,
    receipt: { id: `{{ ${rows}[0].id }}`, from: 'check' },
  };
  const once = { receipt: { id: `{{ ${postId} }}`, from: 'reply' }, refused: `{{ ${refused} }}` };
  const safety = {
    plain: {},
    once: { once },
    checked: { once: { ...once, check, settle: SETTLE } },
    proved: { once: { proof: `${url}/mine`, settle: SETTLE } },
    idempotent: { idempotent: true },
  };
  return {
    id,
    config: { items: [] },
    steps: [
      {
        id: 'posts',
        each: '{{ config.items }}',
        concurrency: via === 'browser' ? 1 : 3,
        dedup: dedup ? { store: 'posted', key: '{{ item }}' } : undefined,
        steps: [...prelude, { id: 'post', ...post, retry: { attempts: 3, delay: '200ms' }, ...safety[guard] }],
      },
      { http: { url: `${url}/end` } },
    ],
    result: '{{ items.posts }}',
  };
}

const byBrowser = (url: string, guard: Guard) => ({
  prelude: [],
  post: {
    browser: [{ open: `${url}/compose` }, { fill: 'input', text: '{{ item }}' }, ...sending(guard)],
  },
  postId: 'self.rows[0].text',
  refused: "has(self.rows) && self.rows[0].text == 'refused'",
  look: {
    browser: [
      { open: `${url}/search?name={{ item }}` },
      { waitFor: '#end' },
      { extract: 'li', fields: { id: '' }, as: 'rows' },
    ],
  },
  rows: 'steps.look.rows',
});

function sending(guard: Guard): object[] {
  // A step with a proof needs nothing after its commit.
  if (guard === 'proved') return [{ click: 'button', commit: true, timeout: PATIENCE }];
  const isOnce = guard === 'once' || guard === 'checked';
  return [
    { click: 'button', commit: isOnce || undefined },
    { waitFor: isOnce ? ['#posted', '#refused'] : '#posted', timeout: PATIENCE },
    { extract: 'p', fields: { text: '' }, as: 'rows' },
  ];
}

const byHttp = (url: string) => ({
  prelude: [{ http: { url: `${url}/compose` } }],
  post: { http: { url: `${url}/posts`, json: { name: '{{ item }}' } }, timeout: PATIENCE },
  postId: 'self.json.id',
  refused: 'self.status == 422',
  look: { http: { url: `${url}/posts`, query: { name: '{{ item }}' } } },
  rows: 'steps.look.json',
});

const byExec = (url: string) => ({
  ...byHttp(url),
  post: {
    exec: [findOnPath('curl', process.env) ?? 'curl', '-fsS', '-d', '{"name": "{{ item }}"}', `${url}/posts`],
    timeout: PATIENCE,
  },
  refused: 'self.exitCode != 0',
});

const WAYS = { browser: byBrowser, http: byHttp, exec: byExec };
