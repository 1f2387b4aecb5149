import { keepPreviousData, notifyManager, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { useSyncExternalStore } from 'react';
import type { Api } from '../api.ts';
import { withPass } from './credentials.ts';
import { dismiss, toast } from './parts/toasts.tsx';
import { fromThisView } from './routes.ts';

export type Name = keyof Api;
export type Input<N extends Name> = NonNullable<Api[N]['takes']>;
export type Output<N extends Name> = Awaited<ReturnType<Api[N]>>;

/** How often a view that shows work under way asks again. A hidden tab does not ask. */
export const LIVE_MS = 1500;
export const IDLE_MS = 5000;
/** The client waits for a server that restarts, and the page should say so meanwhile. */
const PATIENCE_MS = 20_000;
/** These list every key, so a long wait is no sign of an outage. */
const SLOW_READS: Name[] = ['planRedo'];

class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the same call may work once pawl is back. */
export const isOutage = (error: unknown) =>
  error instanceof ApiError && ['unreachable', 'environment', 'internal'].includes(error.code);

export const isBusy = (error: unknown) => error instanceof ApiError && error.code === 'busy';

export const isNotFound = (error: unknown) => error instanceof ApiError && error.code === 'not-found';

async function call<N extends Name>(name: N, input: Input<N>, signal?: AbortSignal): Promise<Output<N>> {
  const request = { method: 'POST', body: JSON.stringify(input), signal };
  const response = await withPass((pass) => fetch(`/api/${name}?pass=${pass}`, request)).catch((error: Error) => {
    const slow = error.name === 'TimeoutError';
    throw new ApiError('unreachable', slow ? 'Temporal is not answering.' : '`pawl ui` is not answering.');
  });
  if (response.ok) return response.json();
  if (response.headers.get('content-type') !== 'application/json') throw new ApiError('refused', await response.text());
  const { code, message } = await response.json();
  throw new ApiError(code, message);
}

// The server is on this machine, so being offline changes nothing.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: 'always', staleTime: 500 },
    mutations: { networkMode: 'always' },
  },
});

const queryOf = <N extends Name>(name: N, input: Input<N>) => ({
  queryKey: [name, input],
  queryFn: () => call(name, input, SLOW_READS.includes(name) ? undefined : AbortSignal.timeout(PATIENCE_MS)),
});

export const prefetch = <N extends Name>(name: N, input: Input<N>) => void queries.prefetchQuery(queryOf(name, input));

interface ReadOptions<T> {
  /** Milliseconds between reads. Whatever it says, a read that failed is repeated. */
  every?: number | ((data: T | undefined) => number | false);
  /** Goes on showing the answer to the last input until the new one is there. */
  smooth?: boolean;
  /** The caller shows the error even while it has an earlier answer, so `useStaleness` need not. */
  showsError?: boolean;
  /** Never shows what an earlier asker was told, as a dialog's promise must not. */
  afresh?: boolean;
}

export function useRead<N extends Name>(name: N, input: Input<N>, options: ReadOptions<Output<N>> = {}) {
  const { every, smooth, showsError, afresh } = options;
  return useQuery<Output<N>>({
    ...queryOf(name, input),
    placeholderData: smooth ? keepPreviousData : undefined,
    meta: { showsError },
    ...(afresh && { gcTime: 0, refetchOnMount: 'always' }),
    refetchInterval({ state: { data, error } }) {
      if (isOutage(error)) return LIVE_MS;
      return (typeof every === 'function' ? every(data) : every) || (error !== null && IDLE_MS);
    },
  });
}

const reads = queries.getQueryCache();
const watchReads = (onChange: () => void) => reads.subscribe(notifyManager.batchCalls(onChange));

/** Why something on the screen is out of date. A read that fails keeps its last answer, so that nothing typed is lost. */
export function useStaleness(): Error | undefined {
  return useSyncExternalStore(watchReads, () => {
    const shown = reads.findAll({ type: 'active' }).filter(({ state, meta }) => state.data && !meta?.showsError);
    return shown.find(({ state }) => state.error)?.state.error ?? undefined;
  });
}

interface ActOptions<N extends Name> {
  /** It can `go` somewhere only if the user has stayed on the view. */
  onDone?(result: Output<N>, input: Input<N>): void;
  /** The caller shows the error, in place of a toast. */
  showsError?: boolean;
}

/** The toast of each change's last failure. It goes when that change is tried again. */
const complaints = new Map<Name, string>();

/** A change, after which all that is shown is read again. It is pending until then, and never sent twice. */
export function useAct<N extends Name>(name: N, { onDone, showsError }: ActOptions<N> = {}) {
  return useMutation({
    mutationFn: (input: Input<N>) => call(name, input),
    onMutate() {
      dismiss(complaints.get(name) ?? '');
      return fromThisView();
    },
    onSuccess: (result, input, follow) => follow(() => onDone?.(result, input)),
    onError({ message }) {
      if (showsError) return;
      complaints.set(name, message);
      toast(message, 'bad');
    },
    onSettled: () => queries.invalidateQueries(),
  });
}
