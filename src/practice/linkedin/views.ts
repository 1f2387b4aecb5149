import { type Html, html, layout } from '../web.ts';
import type { LinkedInComment, World } from '../world.ts';
import { LABELS } from './labels.ts';
import { type LinkedInPost, OWN_NAME, postPath, shortPath } from './posts.ts';

const AVATAR =
  "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><circle cx='12' cy='12' r='12' fill='gray'/></svg>";

/** The new layout hashes its class names, so it has none of the old ones. Those that are left serve the page's script. */
const isNew = (world: World) => world.switches.layout === 'new';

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
  const photo = isNew(world)
    ? html`<span>▣</span>`
    : html`<button type="button" aria-label="${labels.photo}">▣</button>`;
  const box = post.commentsOff
    ? html`<p>${labels.commentsOff}</p>`
    : html`<form class="comment-box"><div class="editor"></div>
        <button type="button" aria-label="${labels.emoji}">☺</button> ${photo}</form>`;
  const count = isNew(world) ? '_5c1e07aa' : 'social-details-social-counts__comments';
  const thread = html`
    <span class="${count}">${labels.commentCount(comments.length)}</span>
    ${box}<div class="comments">${comments.map((comment) => commentCard(world, comment))}</div>`;
  return frame(world, 'Post', postCard(world, post, thread));
}

export function commentCard(world: World, { id, text }: LinkedInComment): Html {
  const { commentOptions } = LABELS[world.switches.language];
  const byline = world.switches.byline ?? OWN_NAME;
  if (isNew(world)) {
    return html`<div class="card" componentkey="replaceableComment_${id}">
      <button class="more" aria-label="${commentOptions(byline)}">…</button>
      <b>${byline}</b>
      <p class="text"><span data-testid="expandable-text-box">${text}</span></p>
    </div>`;
  }
  return html`<article class="card comments-comment-entity" data-id="${id}">
    <button class="more" aria-label="${commentOptions(OWN_NAME)}">…</button>
    <b class="comments-comment-meta__description-title">${byline}</b>
    <div class="text comments-comment-item__main-content">${text}</div>
  </article>`;
}

/** The card has no link to its post: the page script builds one when asked to copy it. */
function postCard(world: World, post: LinkedInPost, thread?: Html): Html {
  const labels = LABELS[world.switches.language];
  const [card, text] = postMarks(world);
  const link = isNew(world) ? shortPath(post) : postPath(post);
  return html`<div class="card post ${card}" data-urn="urn:li:activity:${post.activity}" data-share="${btoa(link)}">
    <button class="more menu" aria-expanded="false" aria-label="${labels.menu(post.author)}">…</button>
    <b>${post.author}</b> <small>Promoted by nobody · 12 followers</small>
    <p ${text}>${post.text}</p>
    <button>Like</button> <button>${labels.comment}</button> <button>Repost</button>
    ${thread}
  </div>`;
}

/** The class of a post's card, and the attributes of its text. */
function postMarks(world: World): [string, Html] {
  if (world.switches.markup === 'changed') return ['next-update', html`class="text next-text"`];
  if (isNew(world)) return ['_9b04d2f1', html`class="text" data-testid="expandable-text-box"`];
  return ['feed-shared-update-v2', html`class="text update-components-text"`];
}

function frame(world: World, title: string, content: Html): Html {
  const [nav, photo] = isNew(world)
    ? [html`data-testid="primary-nav"`, '_e37a6c10']
    : [html`id="global-nav"`, 'global-nav__me-photo'];
  const body = html`<nav ${nav}>
      <a href="/feed/">Home</a>
      <img class="${photo}" width="24" height="24" alt="${OWN_NAME}" src="${AVATAR}">
    </nav>
    <main role="main" data-layout="${world.switches.layout}" lang="${world.switches.language}">${content}<aside>Try Premium for nothing</aside></main>`;
  return layout(`${title} | Practice LinkedIn`, body, 'linkedin');
}
