import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { get, set } from 'idb-keyval';
import { createStore } from './store.ts';

/* The page's half of `../access.ts`. */

const STORED_AS = 'pawl:browser-key';

const { search } = location;
const hasToken = new URLSearchParams(search).has('token');
// The token leaves the address at once, so that a link which is copied does not hold it.
if (hasToken) history.replaceState(null, '', location.pathname + location.hash);

/** Trades the token for the browser's key, or finds the key of an earlier visit. */
async function takeKey(): Promise<CryptoKey | undefined> {
  if (!hasToken) return get(STORED_AS).catch(() => undefined);
  const answer = await fetch(`/key${search}`);
  if (!answer.ok) return undefined;
  const bytes = await answer.arrayBuffer();
  const key = await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  // A private window may refuse to store it, and then the console works until it is reloaded.
  await set(STORED_AS, key).catch(() => {});
  return key;
}

let taken: Promise<CryptoKey | undefined> | undefined;

/** If the trade fails, as when a tunnel drops, the next request tries again. */
function browserKey(): Promise<CryptoKey | undefined> {
  taken ??= takeKey().catch((error) => {
    taken = undefined;
    throw error;
  });
  return taken;
}

const pass = createStore('');

/** Sends a request with the pass. If the answer is a challenge, it sends the request again with a new pass. */
export async function withPass(send: (pass: string) => Promise<Response>): Promise<Response> {
  const [key, first] = await Promise.all([browserKey(), send(pass.get())]);
  const challenge = first.headers.get('pawl-challenge');
  if (challenge === null || !key) return first;
  const renewed = bytesToHex(new Uint8Array(await crypto.subtle.sign('HMAC', key, utf8ToBytes(challenge))));
  pass.update(() => renewed);
  return send(renewed);
}

/** Makes the address of a file. People pass links on, so it holds no pass but a signature that opens this file alone. */
export function useAddressOf() {
  const secret = utf8ToBytes(pass.useValue());
  return (path: string, query: Record<string, string>) => {
    const address = `/${path}?${new URLSearchParams(query)}`;
    return `${address}&signature=${bytesToHex(hmac(sha256, secret, utf8ToBytes(address)))}`;
  };
}
