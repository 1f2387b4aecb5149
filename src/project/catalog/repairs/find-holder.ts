import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readDefinition } from '../../../formats/read-definition.ts';
import type { EntryPath, Holder, RepairRules, TargetSpot } from '../../../protocol/repair.ts';
import { isMap, type Value } from '../../../protocol/value.ts';
import type { Project } from '../../folder/project.ts';
import { readSource } from '../read-source.ts';
import { holds } from './held-target.ts';

/**
 * The entry of a file that holds a step's target. There is none if the target was worked out, as from an item, or was
 * given to the run, or if it is unclear which of several entries it came from.
 */
export function findHolder(project: Project, rules: RepairRules, spot: TargetSpot, target: Value): Holder | undefined {
  const { file, path, files = [] } = rules;
  const [root, ...names] = spot.reference ?? [];
  const ranks: Holder[][] =
    root === undefined
      ? [[{ file, path: [...path, spot.action - 1, ...spot.key], fills: 'all' }]]
      : root === 'vars'
        ? [entriesUnder(project, file, ['set'], names)]
        : root === 'config'
          ? [
              files.flatMap((caller) => givenBy(project, caller, idOf(project, file), names)),
              ...configOf(project, [file], names),
            ]
          : yieldedBy(project, files, names.slice(1));
  const held = ranks.map((rank) => rank.filter((holder) => holds(project, holder, target)));
  const [holder, other] = held.find((rank) => rank.length > 0) ?? [];
  return other ? undefined : holder;
}

const sourceOf = (project: Project, file: string) => readSource(project, resolve(project.root, file));
const idOf = (project: Project, file: string) => readDefinition(sourceOf(project, file)).id;

/** A config file overrides its definition's defaults. */
function configOf(project: Project, files: string[], names: string[]): Holder[][] {
  const configFiles = files.map((file) => `config/${idOf(project, file)}.json`);
  return [
    configFiles
      .filter((file) => existsSync(resolve(project.root, file)))
      .map((file) => ({ file, path: names, fills: 'nothing' })),
    files.map((file) => ({ file, path: ['config', ...names], fills: 'env' })),
  ];
}

/** A called definition may yield a target that it spells out, or its whole config. */
const yieldedBy = (project: Project, files: string[], names: string[]): Holder[][] => [
  files.flatMap((file) => entriesUnder(project, file, ['return', 'result'], names)),
  ...configOf(project, files, names),
];

const givenBy = (project: Project, caller: string, id: string, names: string[]) =>
  entriesUnder(project, caller, ['with'], names, (step) => isMap(step) && step.call === id);

/** The entries that `names` would lead to, from each map of the file that has one of these keys. */
function entriesUnder(project: Project, file: string, keys: string[], names: string[], fits = (_: Value) => true) {
  const visit = (value: Value | undefined, path: EntryPath): Holder[] => {
    if (Array.isArray(value)) return value.flatMap((item, at) => visit(item, [...path, at]));
    if (!isMap(value)) return [];
    return Object.entries(value).flatMap(([key, item]) => {
      if (keys.includes(key) && fits(value)) return [{ file, path: [...path, key, ...names], fills: 'all' } as const];
      return key === 'each' || key === 'config' ? [] : visit(item, [...path, key]);
    });
  };
  return visit(sourceOf(project, file).value, []);
}
