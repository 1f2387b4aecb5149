import { z } from 'zod';
import { loginWall } from '../login.ts';
import { handleSend } from '../send.ts';
import {
  content,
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
import type { LinkedInComment, World } from '../world.ts';
import { ACTION_PATH, ACTIONS } from './actions.ts';
import { POSTS, postPath, shortPath } from './posts.ts';
import { busyResultsPage, commentCard, postPage, resultsPage } from './views.ts';

const LOGIN_PATHS = { loggedOut: '/uas/login', locked: '/checkpoint/challenge', home: '/feed/' };

const commentSchema = z.object({
  commentary: z.object({ text: z.string().min(1).max(1250) }),
  threadUrn: z.string(),
});

type NewComment = z.infer<typeof commentSchema>;

/** How the new layout answers an action, whatever came of it: one row of a React Server Components stream. */
const actionReply = (row: object) => content('text/x-component', `0:${JSON.stringify(row)}\n`);

export function linkedInSite(world: World): Routes {
  const { routes: loginRoutes, guard } = loginWall(world, 'Practice LinkedIn', LOGIN_PATHS);
  const read = (handler: Handler) =>
    guard((request) =>
      world.switches.throttled
        ? page(layout('Practice LinkedIn', html`<main><h1>Too many requests</h1></main>`), 429)
        : handler(request),
    );

  /** The same comment is accepted any number of times. */
  function storeComment(
    { commentary: { text }, threadUrn }: NewComment,
    reply: (stored: LinkedInComment) => SiteResponse,
  ) {
    const post = POSTS.find(({ activity }) => threadUrn === `urn:li:activity:${activity}`);
    if (!post || post.commentsOff) return json({ status: 403 }, 403);
    const number = 7400000000000001001n + BigInt(world.state.comments.length);
    const id = `urn:li:comment:(activity:${post.activity},${number})`;
    const comment = { id, post: post.activity, text, at: new Date().toISOString() };
    world.change(({ comments }) => comments.push(comment));
    return reply(comment);
  }

  const send = (comment: NewComment, reply: (stored: LinkedInComment) => SiteResponse, refuse: SiteResponse) =>
    handleSend(world, {
      loginPath: LOGIN_PATHS.loggedOut,
      store: () => storeComment(comment, reply),
      refuse,
      forbid: json({ status: 999 }, 999),
    });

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
    'GET (/p/\\w+)': ({ params: [path] }) => {
      const post = POSTS.find((candidate) => shortPath(candidate) === path);
      return post ? redirect(`${postPath(post)}?utm_source=share`) : notFound();
    },
    'POST /voyager/api/voyagerSocialDashNormComments': (request) =>
      send(
        parseBody(commentSchema, request),
        (stored) => json({ data: { urn: stored.id }, html: commentCard(world, stored).markup }, 201),
        json({ status: 429 }, 429),
      ),
    [`POST ${ACTION_PATH}`]: (request) => {
      if (request.url.searchParams.get('sduiid') !== ACTIONS.comment) return actionReply({});
      const comment = parseBody(commentSchema, request);
      return send(
        comment,
        (stored) => actionReply({ text: stored.text, html: commentCard(world, stored).markup }),
        actionReply({ draft: comment.commentary.text }),
      );
    },
  };
}
