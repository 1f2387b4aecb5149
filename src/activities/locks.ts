/** Runs the work that is given under one name a piece at a time, in the order in which it was given. */
export class Locks {
  readonly #tails = new Map<string, Promise<unknown>>();

  hold<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#tails.get(name) ?? Promise.resolve()).then(work);
    const release = () => this.#tails.get(name) === tail && this.#tails.delete(name);
    const tail: Promise<unknown> = result.then(release, release);
    this.#tails.set(name, tail);
    return result;
  }
}
