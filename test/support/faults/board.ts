import { type Handler, type Reply, startSite, type Visit } from '../site.ts';
import type { Moment } from './deck.ts';

export interface Post {
  id: string;
  name: string;
  /** Until then no search finds it. */
  showsAt: number;
}

/** What the board does with a post in place of confirming it. */
export interface Mishap {
  answer: 'none' | 'drop' | 422 | 502 | 504;
  showsAfterMs?: number;
}

/** Called at each moment of a post's life. */
export type Interference = (moment: Moment) => Promise<Mishap | undefined>;

const FORM = '<form method="post" action="/posts"><input name="name"><button>Post</button></form>';
const SCRIPTED = `${FORM}
<script>
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const reply = await fetch('/posts', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) });
    document.body.insertAdjacentHTML('beforeend', await reply.text());
  };
</script>`;

export type Board = Awaited<ReturnType<typeof startBoard>>;

/** The receiving site. It keeps its connections alive, stores every post, and ignores `Idempotency-Key`. */
export async function startBoard(interfere: Interference) {
  const posts: Post[] = [];
  const shown = ({ query }: Visit) =>
    posts.filter(({ name, showsAt }) => name === query.name && showsAt <= Date.now()).map(({ id }) => ({ id }));
  let inUse = false;
  let composed = 0;
  let composedAt = 0;
  let leadMs = 300;

  const page = (render: (visit: Visit) => Reply) => (visit: Visit) => {
    inUse = true;
    void interfere('before');
    return { ...render(visit), headers: { 'cache-control': 'no-store' } };
  };
  const site = await startSite({
    'GET /compose': page(() => {
      composedAt = performance.now();
      return { html: composed++ % 2 ? FORM : SCRIPTED };
    }),
    'GET /posts': page((visit) => ({ json: shown(visit) })),
    'GET /search': page((visit) => {
      const rows = shown(visit).map(({ id }) => `<li>${id}</li>`);
      return { html: `<ul>${rows.join('')}</ul><p id="end">That is all.</p>` };
    }),
    'GET /mine': page(() => {
      const rows = posts
        .filter(({ showsAt }) => showsAt <= Date.now())
        .map(({ id, name }) => `<li><a href=/${id}>${name}</a>`);
      return { html: rows.reverse().join('') };
    }),
    async 'POST /posts'(visit) {
      leadMs = Math.min(2000, performance.now() - composedAt);
      const early = await interfere('arriving');
      if (early) return answerTo(visit, early);
      const name = visit.json?.name ?? new URLSearchParams(visit.body).get('name');
      const post = { id: `post-${posts.length + 1}`, name, showsAt: Date.now() };
      posts.push(post);
      const mishap = await interfere('stored');
      if (mishap?.showsAfterMs) post.showsAt = Date.now() + mishap.showsAfterMs;
      if (mishap) return answerTo(visit, mishap);
      void interfere('after');
      return visit.json ? { status: 201, json: { id: post.id } } : { html: `<p id="posted">${post.id}</p>` };
    },
    'GET /end'() {
      inUse = false;
      return {};
    },
  });

  return {
    url: site.url,
    posts,
    /** Whether a run has begun on its items and not come to their end. */
    isInUse: () => inUse,
    /** For a run that has ended, perhaps short of its last step. */
    release() {
      inUse = false;
    },
    /** How long the last post came after its page load, which varies with the machine's load. */
    leadMs: () => leadMs,
    close: site.close,
  };
}

function answerTo(visit: Visit, { answer }: Mishap): Exclude<Handler, (visit: Visit) => unknown> {
  if (answer === 'drop') visit.drop();
  if (typeof answer !== 'number') return 'hold';
  return { status: answer, html: answer === 422 ? '<p id="refused">refused</p>' : '<h1>No answer from upstream</h1>' };
}
