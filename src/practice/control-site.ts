import { POSTS, postPath } from './linkedin/posts.ts';
import { switchChangesSchema } from './switches.ts';
import { type Html, html, json, layout, type Origins, page, parseBody, type Routes, redirect } from './web.ts';
import type { LinkedInComment, World, XPost } from './world.ts';

/** The page that shows what was posted, and the API that reads the state and sets the switches. */
export function controlSite(world: World, origins: Origins): Routes {
  const setSwitches = (changes: object) => world.change(({ switches }) => Object.assign(switches, changes));
  return {
    'GET /': () => page(indexPage(world, origins)),
    'POST /account/(logged-in|logged-out)': ({ params: [account] }) => {
      setSwitches({ account });
      return redirect('/');
    },
    'GET /state': () => json(world.state),
    'POST /switches': (request) => json(setSwitches(parseBody(switchChangesSchema, request))),
    'GET /session': () => json({ session: world.state.session }),
    'POST /session': () => {
      world.reset();
      return json({ session: world.state.session });
    },
  };
}

function indexPage(world: World, origins: Origins): Html {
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
