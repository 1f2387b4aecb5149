import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Switches, USUAL_SWITCHES } from './switches.ts';

export interface XPost {
  id: string;
  /** The original handle, whatever the `renamed` switch says. */
  author: string;
  text: string;
  replyTo?: string;
  /** A key of `images`. */
  image?: string;
  at: string;
}

export interface LinkedInComment {
  id: string;
  /** The activity id of the post. */
  post: string;
  text: string;
  at: string;
}

/** What visitors have done to the sites. Seed content is not part of it. */
interface State {
  /** New each time that the sites are emptied. */
  session: string;
  posts: XPost[];
  comments: LinkedInComment[];
  /** Uploads, in base 64. */
  images: Record<string, { type: string; data: string }>;
  /** Requests to post or comment, whatever became of them. */
  sendCount: number;
  /** The latest requests to the model. */
  chats: { authorization?: string; model: string; messages: { role: string; content: string }[] }[];
  switches: Switches;
}

const emptyState = (): State => ({
  session: randomBytes(3).toString('hex'),
  posts: [],
  comments: [],
  images: {},
  sendCount: 0,
  chats: [],
  switches: structuredClone(USUAL_SWITCHES),
});

/** The state of all the sites, kept in one file. */
export class World {
  readonly #file: string;
  #state: State;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    this.#file = join(folder, 'sites.json');
    this.#state = { ...emptyState(), ...(existsSync(this.#file) && JSON.parse(readFileSync(this.#file, 'utf8'))) };
    this.#save();
  }

  get state(): Readonly<State> {
    return this.#state;
  }

  get switches(): Readonly<Switches> {
    return this.#state.switches;
  }

  /** Edits the state and saves it before returning, so no site confirms what a crash could lose. */
  change<Result>(edit: (state: State) => Result): Result {
    const result = edit(this.#state);
    this.#save();
    return result;
  }

  reset(): void {
    this.change((state) => Object.assign(state, emptyState()));
  }

  #save(): void {
    writeFileAtomic.sync(this.#file, JSON.stringify(this.#state), { fsync: false });
  }
}
