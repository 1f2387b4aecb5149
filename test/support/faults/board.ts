import { type Reply, startSite, type Visit } from '../site.ts';
import type { Moment } from './deck.ts';

export interface Post {
  id: string;
  name: string;
}

/** Called at each moment of a post's life. True means that the request is to get no answer. */
export type Interference = (moment: Moment, visit: Visit) => Promise<boolean>;

const COMPOSE = `<input><button>Post</button>
<script>
  document.querySelector('button').onclick = async () => {
    const body = JSON.stringify({ name: document.querySelector('input').value });
    const { id } = await (await fetch('/posts', { method: 'POST', body })).json();
    document.body.insertAdjacentHTML('beforeend', '<p id="posted">' + id + '</p>');
  };
</script>`;

/** Chrome itself resends a request when a kept-alive connection drops, which pawl cannot prevent. */
const closing = (reply: Reply): Reply => ({ ...reply, headers: { connection: 'close', 'cache-control': 'no-store' } });

export type Board = Awaited<ReturnType<typeof startBoard>>;

/** The receiving site. It stores every post that it is sent, and ignores `Idempotency-Key`. */
export async function startBoard(interfere: Interference) {
  const posts: Post[] = [];
  const named = ({ query }: Visit) => posts.filter(({ name }) => name === query.name);
  let inUse = false;
  let composedAt = 0;
  let leadMs = 300;

  const page = (render: (visit: Visit) => Reply) => (visit: Visit) => {
    inUse = true;
    if (visit.path === '/compose') composedAt = performance.now();
    void interfere('before', visit);
    return closing(render(visit));
  };
  const site = await startSite({
    'GET /compose': page(() => ({ html: COMPOSE })),
    'GET /posts': page((visit) => ({ json: named(visit) })),
    'GET /search': page((visit) => {
      const rows = named(visit).map(({ id }) => `<li>${id}</li>`);
      return { html: `<ul>${rows.join('')}</ul><p id="end">That is all.</p>` };
    }),
    async 'POST /posts'(visit) {
      leadMs = Math.min(2000, performance.now() - composedAt);
      if (await interfere('arriving', visit)) return 'hold';
      const post = { id: `post-${posts.length + 1}`, name: visit.json.name };
      posts.push(post);
      if (await interfere('stored', visit)) return 'hold';
      void interfere('after', visit);
      return closing({ status: 201, json: post });
    },
    'GET /end'() {
      inUse = false;
      return closing({});
    },
  });

  return {
    url: site.url,
    posts,
    /** Whether a run has begun on its items and not come to their end. */
    isInUse: () => inUse,
    /** How long the last post came after its page load, which varies with the machine's load. */
    leadMs: () => leadMs,
    close: site.close,
  };
}
