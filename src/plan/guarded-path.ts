/**
 * A path that a value cannot lead astray. Both parts are relative to the run's directory, unless absolute.
 * `within` is the folder that the definition's own text names ahead of the first expression, else `.`.
 * A path without expressions has none.
 */
export interface GuardedPath {
  path: string;
  within?: string;
}
