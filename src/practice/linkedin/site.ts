import { z } from 'zod';
import { loginWall } from '../login.ts';
import { handleSend } from '../send.ts';
import {
  type Handler,
  html,
  json,
  layout,
  notFound,
  page,
  parseBody,
  type Routes,
  redirect,
  type SiteResponse,
} from '../web.ts';
import type { World } from '../world.ts';
import { POSTS } from './posts.ts';
import { busyResultsPage, commentCard, postPage, resultsPage } from './views.ts';

const LOGIN_PATHS = { loggedOut: '/uas/login', locked: '/checkpoint/challenge', home: '/feed/' };

const commentSchema = z.object({
  commentary: z.object({ text: z.string().min(1).max(1250) }),
  threadUrn: z.string(),
});

export function linkedInSite(world: World): Routes {
  const { routes: loginRoutes, guard } = loginWall(world, 'Practice LinkedIn', LOGIN_PATHS);
  const read = (handler: Handler) =>
    guard((request) =>
      world.switches.throttled
        ? page(layout('Practice LinkedIn', html`<main><h1>Too many requests</h1></main>`), 429)
        : handler(request),
    );

  /** The same comment is accepted any number of times. */
  function storeComment({ commentary: { text }, threadUrn }: z.infer<typeof commentSchema>): SiteResponse {
    const post = POSTS.find(({ activity }) => threadUrn === `urn:li:activity:${activity}`);
    if (!post || post.commentsOff) return json({ status: 403 }, 403);
    const number = 7400000000000001001n + BigInt(world.state.comments.length);
    const id = `urn:li:comment:(activity:${post.activity},${number})`;
    const comment = { id, post: post.activity, text, at: new Date().toISOString() };
    world.change(({ comments }) => comments.push(comment));
    return json({ data: { urn: id }, html: commentCard(world, comment).markup }, 201);
  }

  return {
    ...loginRoutes,
    'GET /': () => redirect('/feed/'),
    'GET /(?:feed|search/results/content)/': read(({ url }) => {
      const query = url.searchParams.get('keywords');
      return page(
        query === 'busy' ? busyResultsPage(world, POSTS) : resultsPage(world, query === 'nothing' ? [] : POSTS),
      );
    }),
    'GET /posts/[\\w-]+-share-(\\d+)-\\w+/': read(({ params: [share] }) => {
      const post = POSTS.find((candidate) => candidate.share === share);
      return post ? page(postPage(world, post)) : notFound();
    }),
    'POST /voyager/api/voyagerSocialDashNormComments': (request) => {
      const comment = parseBody(commentSchema, request);
      return handleSend(world, {
        loginPath: LOGIN_PATHS.loggedOut,
        store: () => storeComment(comment),
        refuse: json({ status: 429 }, 429),
        forbid: json({ status: 999 }, 999),
      });
    },
  };
}
