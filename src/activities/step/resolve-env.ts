import { type EnvRefs, replaceEnvMarks } from '../../plan/env-refs.ts';
import type { Value } from '../../protocol/value.ts';
import { StepError } from '../step-runner.ts';

export function resolveEnv(input: Value, refs: EnvRefs, env: Record<string, string>): Value {
  return replaceEnvMarks(input, refs, ({ name, fallback }) => {
    const value = env[name] || (fallback ?? env[name]);
    if (value !== undefined) return value;
    const advice = `Export it, add it to the project's .env, or write \${${name}:-default}.`;
    throw new StepError(`\${${name}} is not set. ${advice}`, { code: 'permanent' });
  });
}
