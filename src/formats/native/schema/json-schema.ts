import { z } from 'zod';
import { pipelineDefinition } from '../../pipeline/schema.ts';
import { ACTIONS } from '../compile-browser.ts';
import { STEPS } from '../compile-steps.ts';
import { executorDefinition, nativeDefinition } from './definition.ts';

/** The content of `schema/definition.schema.json`. */
export function definitionJsonSchema(): object {
  const parts = z.object({
    native: nativeDefinition,
    executor: executorDefinition.loose(),
    pipeline: pipelineDefinition,
    step: z.union(Object.values(STEPS.schemas)),
    action: z.union(Object.values(ACTIONS.schemas)),
  });
  const { $schema, properties, definitions } = z.toJSONSchema(parts, { target: 'draft-7' });
  return {
    $schema,
    title: 'pawl definition',
    anyOf: [{ $ref: '#/definitions/native' }, { $ref: '#/definitions/executor' }, { $ref: '#/definitions/pipeline' }],
    definitions: { ...properties, ...(definitions as object) },
  };
}
