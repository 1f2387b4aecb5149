import type { StoreChange, StoreState } from '../../protocol/ledger.ts';

/** About one for each state folder whose worker reads the store. */
const MOST_SEALS = 32;

export const NEW_STORE: StoreState = { revision: 0, freeing: [], seals: [] };

/** A change that does not apply yields the same state. */
export function applyStoreChange(state: StoreState, change: StoreChange): StoreState {
  const { revision, freeing, seals } = state;
  switch (change.kind) {
    case 'freeing':
      return { revision: revision + 1, freeing: [...freeing, { token: change.token, key: change.key }], seals: [] };
    case 'freed':
      return { ...state, freeing: freeing.filter(({ token }) => token !== change.token) };
    case 'seal': {
      if (change.revision !== revision) return state;
      const others = seals.filter((seal) => seal !== change.replaces && seal !== change.seal);
      return { ...state, seals: [...others, change.seal].slice(-MOST_SEALS) };
    }
  }
}
