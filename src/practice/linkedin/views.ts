import { type Html, html, layout } from '../web.ts';
import type { LinkedInComment, World } from '../world.ts';
import { LABELS } from './labels.ts';
import { type LinkedInPost, OWN_NAME, postPath } from './posts.ts';

const AVATAR =
  "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><circle cx='12' cy='12' r='12' fill='gray'/></svg>";

export function resultsPage(world: World, posts: LinkedInPost[]): Html {
  const { noResults } = LABELS[world.switches.language];
  const results = posts.length > 0 ? posts.map((post) => postCard(world, post)) : html`<h2>${noResults}</h2>`;
  return frame(world, 'Search', html`<div data-component-type="LazyColumn">${results}</div>`);
}

/** Search results of which the page's script shows the later ones on a scroll, and then reorders them. */
export function busyResultsPage(world: World, posts: LinkedInPost[]): Html {
  const cards = posts.map((post) => postCard(world, post));
  const later = html`<div class="later"><template>${cards.slice(2)}</template></div>`;
  return frame(world, 'Search', html`<div data-component-type="LazyColumn">${cards.slice(0, 2)}${later}</div>`);
}

export function postPage(world: World, post: LinkedInPost): Html {
  const labels = LABELS[world.switches.language];
  const comments = world.state.comments.filter((comment) => comment.post === post.activity);
  const box = post.commentsOff
    ? html`<p>${labels.commentsOff}</p>`
    : html`<form class="comment-box"><div class="editor"></div>
        <button type="button" aria-label="${labels.emoji}">☺</button>
        <button type="button" aria-label="${labels.photo}">▣</button></form>`;
  const thread = html`
    <span class="social-details-social-counts__comments">${labels.commentCount(comments.length)}</span>
    ${box}<div class="comments">${comments.map((comment) => commentCard(world, comment))}</div>`;
  return frame(world, 'Post', postCard(world, post, thread));
}

export function commentCard(world: World, { id, text }: LinkedInComment): Html {
  const { commentOptions } = LABELS[world.switches.language];
  return html`<article class="card comments-comment-entity" data-id="${id}">
    <button class="more" aria-label="${commentOptions(OWN_NAME)}">…</button>
    <b class="comments-comment-meta__description-title">${world.switches.byline ?? OWN_NAME}</b>
    <div class="text comments-comment-item__main-content">${text}</div>
  </article>`;
}

/** The card has no link to its post: the page script builds one when asked to copy it. */
function postCard(world: World, post: LinkedInPost, thread?: Html): Html {
  const labels = LABELS[world.switches.language];
  const [card, text] =
    world.switches.markup === 'changed'
      ? ['next-update', 'next-text']
      : ['feed-shared-update-v2', 'update-components-text'];
  return html`<div class="card post ${card}" data-urn="urn:li:activity:${post.activity}" data-share="${btoa(postPath(post))}">
    <button class="more menu" aria-expanded="false" aria-label="${labels.menu(post.author)}">…</button>
    <b>${post.author}</b> <small>Promoted by nobody · 12 followers</small>
    <p class="text ${text}">${post.text}</p>
    <button>Like</button> <button>${labels.comment}</button> <button>Repost</button>
    ${thread}
  </div>`;
}

function frame(world: World, title: string, content: Html): Html {
  const body = html`<nav id="global-nav">
      <a href="/feed/">Home</a>
      <img class="global-nav__me-photo" width="24" height="24" alt="${OWN_NAME}" src="${AVATAR}">
    </nav>
    <main role="main" lang="${world.switches.language}">${content}<aside>Try Premium for nothing</aside></main>`;
  return layout(`${title} | Practice LinkedIn`, body, 'linkedin');
}
