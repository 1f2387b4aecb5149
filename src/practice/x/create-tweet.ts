import twitterText from 'twitter-text';
import { z } from 'zod';
import { handleSend } from '../send.ts';
import { json, parseBody, type Request, type SiteResponse } from '../web.ts';
import type { World } from '../world.ts';
import type { CreateTweetReply } from './page-data.ts';
import { nthPostId, OWN_HANDLE, SEED_POSTS } from './posts.ts';

const requestSchema = z.object({
  variables: z.object({
    tweet_text: z.string(),
    reply: z.object({ in_reply_to_tweet_id: z.string() }).optional(),
    media_id: z.string().optional(),
  }),
});

const refusal = (code: number, message: string, status = 200) =>
  json({ errors: [{ code, message }], data: {} } satisfies CreateTweetReply, status);

export function createTweet(world: World, request: Request, loginPath: string): Promise<SiteResponse> {
  const { tweet_text: text, reply, media_id: image } = parseBody(requestSchema, request).variables;
  const replyTo = reply?.in_reply_to_tweet_id;

  function store(): SiteResponse {
    const all = [...SEED_POSTS, ...world.state.posts];
    if (!twitterText.parseTweet(text).valid) return refusal(186, 'Your post needs to be a bit shorter.');
    if (replyTo && !all.some(({ id }) => id === replyTo)) return refusal(385, 'The post you replied to is gone.');
    if (all.some((post) => post.author === OWN_HANDLE && post.text === text && post.replyTo === replyTo)) {
      return refusal(187, 'Whoops! You already said that.');
    }
    const id = nthPostId(all.length);
    world.change(({ posts }) =>
      posts.push({ id, author: OWN_HANDLE, text, replyTo, image, at: new Date().toISOString() }),
    );
    return json({ data: { create_tweet: { tweet_results: { result: { rest_id: id } } } } } satisfies CreateTweetReply);
  }

  return handleSend(world, {
    loginPath,
    store,
    refuse: refusal(344, 'You have reached your daily limit for sending posts.'),
    forbid: refusal(226, 'This request looks like it might be automated.', 403),
  });
}
