import { createHash } from 'node:crypto';
import { loginWall } from '../login.ts';
import {
  content,
  html,
  json,
  layout,
  notFound,
  page,
  type Request,
  type Routes,
  redirect,
  type SiteResponse,
} from '../web.ts';
import type { World, XPost } from '../world.ts';
import { createTweet } from './create-tweet.ts';
import type { PageSettings, ShownPost } from './page-data.ts';
import { OWN_HANDLE, SEED_POSTS, search } from './posts.ts';

const LOGIN_PATHS = { loggedOut: '/i/jf/onboarding/web', locked: '/account/access', home: '/home' };
const IMAGE_TYPES: Record<string, string> = { '8950': 'image/png', ffd8: 'image/jpeg', '4749': 'image/gif' };

export function xSite(world: World): Routes {
  const { routes: loginRoutes, guard } = loginWall(world, 'Practice X', LOGIN_PATHS);
  const handleOf = (author: string) => world.switches.renamed[author] ?? author;
  const allPosts = () => [...SEED_POSTS, ...world.state.posts];
  const withId = (id?: string) => allPosts().filter((post) => post.id === id);
  const repliesTo = (id: string) => allPosts().filter((post) => post.replyTo === id);
  const withParents = (post: XPost): XPost[] => [...withId(post.replyTo).flatMap(withParents), post];

  /** A page of the site. It holds no posts: its script fetches them. */
  function app(title: string, timeline: string, composer?: PageSettings['composer']): SiteResponse {
    const { markup, language } = world.switches;
    const handle = handleOf(OWN_HANDLE);
    const settings: PageSettings = {
      timeline: `/i/api/timeline/${timeline}`,
      composer,
      changedMarkup: markup === 'changed',
      language,
      handle,
    };
    const body = html`<div id="app" data-settings="${JSON.stringify(settings)}"><nav></nav><main><h1>${title}</h1></main></div>`;
    return page(layout(`${title} / Practice X`, body, 'x'));
  }

  const timeline = (select: (request: Request) => XPost[]) =>
    guard((request) => {
      if (world.switches.throttled) return json({ errors: [{ code: 88, message: 'Rate limit exceeded.' }] }, 429);
      const shown = select(request).map(
        ({ id, author, text, at, image }): ShownPost => ({
          id,
          handle: handleOf(author),
          text,
          at,
          imageUrl: image && `/i/media/${image}`,
          replies: repliesTo(id).length,
        }),
      );
      return json(shown);
    });

  return {
    ...loginRoutes,
    'GET /': () => redirect('/home'),
    'GET /home': guard(() => app('Home', 'home', {})),
    'GET /search': guard(({ url }) => app('Search', `search${url.search}`)),
    'GET /\\w+/status/(\\d+)(?:/photo/1|/analytics)?': guard(({ params: [id] }) =>
      app('Post', `thread/${id}`, withId(id).length > 0 ? { replyTo: id } : undefined),
    ),
    'GET /(\\w+)(?:/with_replies)?': guard(({ params: [handle] }) => app(`@${handle}`, `profile/${handle}`)),

    'GET /i/api/timeline/home': timeline(() =>
      allPosts()
        .filter((post) => !post.replyTo)
        .reverse(),
    ),
    'GET /i/api/timeline/search': timeline(({ url }) => search(url.searchParams.get('q') ?? '')),
    'GET /i/api/timeline/thread/(\\d+)': timeline(({ params: [id] }) =>
      withId(id).flatMap((post) => [...withParents(post), ...repliesTo(post.id)]),
    ),
    'GET /i/api/timeline/profile/(\\w+)': timeline(({ params: [handle] }) => {
      const newestFirst = allPosts()
        .filter((post) => handleOf(post.author) === handle)
        .reverse();
      return [...new Set(newestFirst.flatMap(withParents))];
    }),

    'POST /i/api/graphql/\\w+/CreateTweet': (request) => createTweet(world, request, LOGIN_PATHS.loggedOut),
    'POST /i/media': guard(({ body }) => {
      const type = IMAGE_TYPES[body.toString('hex', 0, 2)];
      if (!type) return json({ error: 'This file is not an image.' }, 400);
      const id = createHash('sha256').update(body).digest('hex').slice(0, 16);
      world.change(({ images }) => Object.assign(images, { [id]: { type, data: body.toString('base64') } }));
      return json({ id });
    }),
    'GET /i/media/([0-9a-f]+)': ({ params: [id = ''] }) => {
      const image = world.state.images[id];
      return image ? content(image.type, Buffer.from(image.data, 'base64')) : notFound();
    },
  };
}
