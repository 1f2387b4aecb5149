import { setTimeout as sleep } from 'node:timers/promises';
import { json, redirect, type SiteResponse } from './web.ts';
import type { World } from './world.ts';

/** How one site answers a request to post. */
interface Send {
  loginPath: string;
  store(): SiteResponse;
  refuse: SiteResponse;
  forbid: SiteResponse;
}

/** Deals with a post or comment as the `sends` switch says. */
export async function handleSend(world: World, send: Send): Promise<SiteResponse> {
  const fate = world.change((state) => {
    state.sendCount += 1;
    return state.switches.account === 'logged-in' ? (state.switches.sends.shift() ?? 'accept') : 'log-out';
  });
  await sleep(world.switches.sendDelayMs);

  const logOut = () => {
    world.change(({ switches }) => Object.assign(switches, { account: 'logged-out' }));
    return redirect(send.loginPath);
  };
  const serverError = json({ message: 'Internal error' }, 500);

  switch (fate) {
    case 'accept':
      return send.store();
    case 'store-and-hang':
      send.store();
      return new Promise(() => {});
    case 'store-and-fail':
      send.store();
      return serverError;
    case 'store-and-log-out':
      send.store();
      return logOut();
    case 'lose':
      return serverError;
    case 'log-out':
      return logOut();
    case 'refuse':
    case 'forbid':
      return send[fate];
  }
}
