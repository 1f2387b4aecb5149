import type { TestChrome } from './chrome.ts';
import type { DokuWiki } from './dokuwiki.ts';
import type { Write } from './front.ts';
import type { Gitea } from './gitea.ts';
import type { WordPress } from './wordpress.ts';

/** How a user would post a `row` with a title and a body on a real site, and how a test counts what arrived. */
export interface Posting {
  login: object;
  logIn: object[];
  actions: object[];
  proof: string;
  isCommit(write: Write): boolean;
  /** The titles that the site's own store holds. */
  titles(): Promise<string[]>;
}

const [title, body, password] = ['{{ row.title }}', '{{ row.body }}', '${SITE_PASSWORD}'];

export const onGitea = (gitea: Gitea): Posting => ({
  login: { url: `${gitea.url}/user/login`, loggedOut: ['/user/login'] },
  logIn: [
    { open: `${gitea.url}/user/login` },
    { fill: '#user_name', text: gitea.user },
    { fill: '#password', text: password },
    { click: { role: 'button', name: 'Sign In' } },
  ],
  actions: [
    { open: `${gitea.repo}/issues/new` },
    { fill: '#issue_title', text: title },
    { fill: 'textarea[name=content]', text: body },
    { click: { role: 'button', name: 'Create Issue' }, commit: true },
  ],
  proof: `${gitea.repo}/issues`,
  isCommit: ({ url }) => url.endsWith('/issues/new'),
  titles: async () => (await gitea.issues()).map((issue) => issue.title),
});

export const onWordPress = (site: WordPress): Posting => ({
  login: { url: `${site.url}/wp-login.php`, loggedOut: ['/wp-login.php'] },
  logIn: [
    { open: `${site.url}/wp-login.php` },
    { fill: '#user_login', text: site.user },
    { fill: '#user_pass', text: password },
    { click: '#wp-submit' },
  ],
  actions: [
    { open: `${site.url}/wp-admin/post-new.php` },
    { waitFor: '.editor-post-title__input' },
    { click: '.edit-post-welcome-guide [aria-label^=Close]', optional: true, timeout: '300ms' },
    { fill: { role: 'textbox', name: 'Add title' }, text: title },
    { fill: { label: 'Add default block' }, text: body },
    { click: { role: 'button', name: 'Publish' } },
    { click: '.editor-post-publish-panel .editor-post-publish-button', commit: true },
  ],
  proof: `${site.url}/`,
  isCommit: ({ url, body }) => /wp%2Fv2%2Fposts|wp\/v2\/posts/.test(url) && body.includes('"status":"publish"'),
  titles: async () => (await site.posts()).map((post) => post.title),
});

/** Each row becomes a page, with its title as the edit's summary, which the list of recent changes shows. */
export const onDokuWiki = (wiki: DokuWiki): Posting => ({
  login: { url: `${wiki.url}/doku.php?do=login`, loggedIn: 'li.user', timeout: '500ms' },
  logIn: [
    { open: `${wiki.url}/doku.php?do=login` },
    { fill: '[name=u]', text: wiki.user },
    { fill: '[name=p]', text: password },
    { click: '#dw__login button[type=submit]' },
  ],
  actions: [
    { open: `${wiki.url}/doku.php?id={{ row.id }}&do=edit` },
    { fill: '#wiki__text', text: `====== ${title} ======\n${body}` },
    { fill: '#edit__summary', text: title },
    { click: { role: 'button', name: 'Save' }, commit: true },
  ],
  proof: `${wiki.url}/doku.php?do=recent`,
  isCommit: ({ body }) => body.includes('do%5Bsave%5D'),
  titles: async () =>
    wiki.pageIds().flatMap((id) => [...wiki.page(id).matchAll(/^=+ (.*) =+$/gm)].map((found) => found[1]!)),
});

/** A definition with nothing for safety but `dedup`, `commit` and a one-line proof. */
export const postRows = (id: string, platform: string, { actions, proof }: Posting, once = {}) => ({
  id,
  platform,
  config: { rows: [] },
  steps: [
    {
      id: 'rows',
      each: '{{ config.rows }}',
      as: 'row',
      dedup: { store: platform, key: '{{ row.id }}' },
      steps: [{ id: 'post', browser: actions, once: { proof, ...once } }],
    },
  ],
  result: '{{ items.rows }}',
});

/** The target of a site that logs in by itself, and the definition that does so. */
export function targetFor(platform: string, { login, logIn }: Posting, { cdpPort, profile }: TestChrome) {
  const definition = { id: `${platform}-login`, platform, steps: [{ browser: logIn }] };
  return { definition, target: { cdpPort, profile, login: { ...login, steps: definition.id } } };
}
