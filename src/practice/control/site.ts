import type { Origins } from '../origins.ts';
import { switchChangesSchema } from '../switches.ts';
import { json, page, parseBody, type Routes, redirect } from '../web.ts';
import type { World } from '../world.ts';
import { indexPage } from './index-page.ts';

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
