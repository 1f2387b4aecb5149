import type { Via } from './deck.ts';

export interface Item {
  name: string;
  /** Whether its step has a `check`. */
  checked: boolean;
}

/** `retry` is the control: what Temporal alone would do. */
export type Guard = 'once' | 'retry';

const PATIENCE = '4s';
const SETTLE = '500ms';

/** Posts each of `config.items` to the board at `url`, and yields what became of each. */
export function postingDefinition(id: string, via: Via, url: string, guard: Guard) {
  const { prelude, post, postId, look, rows } = via === 'browser' ? byBrowser(url) : byHttp(url);
  const check = {
    steps: [{ id: 'look', ...look }],
    found: `{{ size(${rows}) > 0 }}`,
    absent: `{{ size(${rows}) == 0 }}`,
    receipt: { id: `{{ ${rows}[0].id }}`, from: 'check' },
  };
  const once = { receipt: { id: `{{ ${postId} }}`, from: 'reply' }, settle: SETTLE };
  const retried = { ...post, retry: { attempts: 3, delay: SETTLE } };
  const guarded = {
    switch: [
      { if: '{{ item.checked }}', steps: [{ id: 'checked', ...retried, once: { ...once, check } }] },
      { steps: [{ id: 'unchecked', ...retried, once }] },
    ],
  };
  return {
    id,
    platform: via === 'browser' ? id : undefined,
    config: { items: [] },
    steps: [
      {
        id: 'posts',
        each: '{{ config.items }}',
        concurrency: via === 'browser' ? 1 : 3,
        dedup: { store: 'posted', key: '{{ item.name }}' },
        steps: [...prelude, guard === 'once' ? guarded : retried],
      },
      { http: { url: `${url}/end` } },
    ],
    result: '{{ items.posts }}',
  };
}

const byBrowser = (url: string) => ({
  prelude: [],
  post: {
    browser: [
      { open: `${url}/compose` },
      { fill: 'input', text: '{{ item.name }}' },
      { click: 'button', commit: true },
      { waitFor: '#posted', timeout: PATIENCE },
      { extract: '#posted', fields: { id: '' }, as: 'rows' },
    ],
  },
  postId: 'self.rows[0].id',
  look: {
    browser: [
      { open: `${url}/search?name={{ item.name }}` },
      { waitFor: '#end' },
      { extract: 'li', fields: { id: '' }, as: 'rows' },
    ],
  },
  rows: 'steps.look.rows',
});

const byHttp = (url: string) => ({
  prelude: [{ http: { url: `${url}/compose` } }],
  post: { http: { url: `${url}/posts`, json: { name: '{{ item.name }}' } }, timeout: PATIENCE },
  postId: 'self.json.id',
  look: { http: { url: `${url}/posts`, query: { name: '{{ item.name }}' } } },
  rows: 'steps.look.json',
});
