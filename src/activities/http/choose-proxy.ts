import { isLoopback } from '../../project/system/loopback.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { parseHttpUrl } from './request.ts';

/** The proxy for a URL: the browser target's, else the one in the run's environment. */
export function chooseProxy(url: URL, { target, env }: Pick<StepContext, 'target' | 'env'>): URL | undefined {
  const setting = (name: string) => env[name.toLowerCase()] || env[name];
  if (isLoopback(url) || isExempt(url, setting('NO_PROXY') ?? '')) return undefined;

  const variable = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = target?.proxy || setting(variable);
  if (!address) return undefined;
  const proxy = parseHttpUrl(address.includes('://') ? address : `http://${address}`);
  if (proxy) return proxy;
  const source = target?.proxy ? `The proxy of the target "${target.platform}"` : variable;
  throw new StepError(`${source} is not an http:// or https:// URL, and pawl can use no other proxy.`, {
    code: 'permanent',
  });
}

function isExempt(url: URL, noProxy: string): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const names = [`.${url.hostname}`, `.${url.hostname}:${port}`];
  const entries = noProxy.toLowerCase().match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => entry === '*' || names.some((name) => name.endsWith(entry.replace(/^\*?\.?/, '.'))));
}
