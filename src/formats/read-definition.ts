import { isMap, type Value } from '../protocol/value.ts';
import { checkShape, shown } from './check-shape.ts';
import { checkOn } from './events/on.ts';
import {
  definitionId,
  type ExecutorDefinition,
  executorDefinition,
  type NativeDefinition,
  nativeDefinition,
} from './native/schema/definition.ts';
import { type PipelineDefinition, pipelineDefinition } from './pipeline/schema.ts';
import type { Problem } from './problem.ts';
import { checkSchedule } from './schedule/timetable.ts';
import type { Source } from './source/parse-source.ts';
import { Place } from './source/place.ts';
import { quote } from './wording.ts';

export type Definition = NativeDefinition | ExecutorDefinition | PipelineDefinition;

const SCHEMAS = { native: nativeDefinition, locoagent: executorDefinition, pipeline: pipelineDefinition };
const PIPELINE_KEYS = ['pipeline_id', 'entry_point', 'nodes'];
const MISPLACED = new Map([
  ['executor', 'A definition has "steps" or "executor", not both.'],
  ['id', 'A pipeline calls it "pipeline_id".'],
]);

/** A definition whose top-level keys have been checked, but not yet its steps. */
export interface DefinitionFile {
  /** The file's stem, unless the definition has a sound `id`. */
  id: string;
  format: keyof typeof SCHEMAS;
  source: Source;
  /** The keys that have no error. Undefined if a key that it cannot do without has one. */
  definition?: Definition;
  problems: Problem[];
}

export function readDefinition(source: Source): DefinitionFile {
  const { file, value } = source;
  const stem = file.replace(/^.*[/\\]|\.[^./\\]*$/g, '');
  const format = formatOf(value);
  // LocoAgent checks nothing, and its definitions must run unchanged.
  const severity = format === 'locoagent' ? 'warning' : 'error';
  const problems: Problem[] = [
    ...source.problems,
    ...source.repeatedKeys.map((problem): Problem => ({ ...problem, severity })),
  ];
  const place = new Place(source, (problem) => problems.push(problem));

  if (!isMap(value)) {
    const hint = 'Write {"id": …, "steps": […]}, or move the file out of the folders that hold definitions.';
    if (value !== undefined) place.error(`A definition must be a map, but this file is ${shown(value)}.`, hint);
    return { id: stem, format, source, problems };
  }
  const idKey = format === 'pipeline' ? 'pipeline_id' : 'id';
  if (value[idKey] === undefined && !definitionId.safeParse(stem).success) {
    place.error(`The file's name ${quote(stem)} cannot serve as an id.`, `Set "${idKey}", or rename the file.`);
  }
  const definition = checkShape<Definition>(SCHEMAS[format], value, place, {
    subject: 'this definition',
    unknownKey: severity,
    misplaced: (key, path) => (path.length === 0 ? MISPLACED.get(key) : undefined),
  });
  if (definition?.schedule) checkSchedule(definition.schedule, place.at('schedule'));
  if (definition?.on) checkOn(definition.on, place.at('on'));
  return { id: definitionId.safeParse(value[idKey]).data ?? stem, format, source, definition, problems };
}

function formatOf(value: Value | undefined): DefinitionFile['format'] {
  if (!isMap(value) || 'steps' in value) return 'native';
  if ('executor' in value) return 'locoagent';
  return PIPELINE_KEYS.some((key) => key in value) ? 'pipeline' : 'native';
}
