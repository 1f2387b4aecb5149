import { type Html, html, layout } from '../html.ts';
import { POSTS, postPath } from '../linkedin/posts.ts';
import type { Origins } from '../origins.ts';
import type { LinkedInComment, World, XPost } from '../world.ts';

export function indexPage(world: World, origins: Origins): Html {
  const { posts, comments } = world.state;
  const loggedIn = world.switches.account === 'logged-in';

  const postCard = ({ id, author, text, replyTo, image, at }: XPost) => html`<div class="card">
    <a href="${origins.x}/${author}/status/${id}">${replyTo ? 'Reply' : 'Post'}, ${at}</a>
    <p class="text">${text}</p>${image && html`<img width="160" alt="Its image" src="${origins.x}/i/media/${image}">`}
  </div>`;

  const commentCard = ({ post, text, at }: LinkedInComment) => {
    const [path] = POSTS.filter(({ activity }) => activity === post).map(postPath);
    return html`<div class="card"><a href="${origins.linkedin}${path}">Comment, ${at}</a><p class="text">${text}</p></div>`;
  };

  return layout(
    'pawl practice sites',
    html`<nav>
        <a href="${origins.huggingface}/papers">HuggingFace</a>
        <a href="${origins.x}/home">X</a>
        <a href="${origins.linkedin}/feed/">LinkedIn</a>
      </nav>
      <main>
        <h1>Practice sites</h1>
        <form method="post" action="/account/${loggedIn ? 'logged-out' : 'logged-in'}">
          The practice account is ${world.switches.account.replace('-', ' ')}.
          <button>${loggedIn ? 'Log out' : 'Log in'}</button>
        </form>
        <h2>Posted on X: ${posts.length}</h2>
        ${posts.map(postCard)}
        <h2>Commented on LinkedIn: ${comments.length}</h2>
        ${comments.map(commentCard)}
      </main>`,
  );
}
