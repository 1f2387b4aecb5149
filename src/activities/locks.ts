/** Lets work under one name run one piece at a time, in the order asked. */
export class Locks {
  readonly #tails = new Map<string, Promise<unknown>>();

  hold<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#tails.get(name) ?? Promise.resolve()).then(work);
    this.#tails.set(
      name,
      result.catch(() => {}),
    );
    return result;
  }
}
