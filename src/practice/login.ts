import { type Handler, html, layout, page, type Routes, redirect } from './web.ts';
import type { World } from './world.ts';

interface LoginPaths {
  loggedOut: string;
  locked: string;
  home: string;
}

/**
 * A site's login pages, and a guard for the pages behind them. The session is the server's and not a cookie, so that
 * a user can log the practice browser in from any other.
 */
export function loginWall(world: World, site: string, paths: LoginPaths) {
  const form = (heading: string) => () =>
    page(
      layout(
        `Log in | ${site}`,
        html`<main><h1>${heading}</h1>
          <form method="post" action="/session"><button>Log in as example_user</button></form></main>`,
      ),
    );

  const routes: Routes = {
    [`GET ${paths.loggedOut}`]: form(`Log in to ${site}`),
    [`GET ${paths.locked}`]: form('Your account has been locked'),
    'POST /session': () => {
      world.change(({ switches }) => Object.assign(switches, { account: 'logged-in' }));
      return redirect(paths.home);
    },
  };

  const guard =
    (handler: Handler): Handler =>
    (request) => {
      const { account } = world.switches;
      if (account === 'logged-in') return handler(request);
      const path = account === 'locked' ? paths.locked : paths.loggedOut;
      return redirect(`${path}?redirect=${encodeURIComponent(request.url.pathname)}`);
    };

  return { routes, guard };
}
