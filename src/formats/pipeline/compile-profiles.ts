import { isMap, mapStrings, mergeDeep, type Value, type ValueMap } from '../../protocol/value.ts';
import { checkShape, shown } from '../check-shape.ts';
import type { EnvMarks } from '../env-marks.ts';
import type { Place } from '../source/place.ts';
import { didYouMean, quote } from '../wording.ts';
import { LLM_SECTIONS, type Reference, referencesIn, replaceReferences, writtenProfile } from './profile.ts';

/** `value` is undefined if the file cannot be read, which has been reported. */
export type ProfileFiles = Map<string, { value: Value | undefined; place: Place }>;

export interface Profiles {
  /** The profiles by name, each merged over the one that it extends. An activity fills in their `${NAME}`s. */
  written: Record<string, ValueMap>;
  /** By name and section: the part of an agent's `endpoint` that may be secret, with marks in place of references. */
  endpoints: Record<string, ValueMap>;
  /** The environment names that hold keys. */
  secrets: string[];
}

export function compileProfiles(files: ProfileFiles, marks: EnvMarks): Profiles {
  const own = new Map([...files].map(([name, { value, place }]) => [name, checkProfile(value, place)]));

  function extended(name: string, heirs: string[]): ValueMap {
    const { extends: base, ...profile } = own.get(name) ?? {};
    if (typeof base !== 'string') return profile;
    const place = files.get(name)?.place.at('extends');
    if (!own.has(base)) {
      place?.error(`There is no profile ${quote(base)} to extend.`, didYouMean(base, [...own.keys()]) ?? 'Add it.');
    } else if ([...heirs, name].includes(base)) {
      place?.error(`Through ${quote(base)}, this profile extends itself.`, 'Remove one "extends".');
    } else return extend(extended(base, [...heirs, name]), profile);
    return profile;
  }

  const profiles = [...own.keys()].map((name) => [name, extended(name, [])] as const);
  const keys = profiles.flatMap(([, profile]) => sectionsOf(profile).map(([, { api_key }]) => String(api_key ?? '')));
  return {
    written: Object.fromEntries(profiles),
    endpoints: Object.fromEntries(profiles.map(([name, profile]) => [name, endpointsOf(profile, marks)])),
    secrets: keys.flatMap(referencesIn).map(({ name }) => name),
  };
}

/** The address that a section's requests go to: `report_llm` has that of `llm` unless it names its own. */
function addressOf(profile: ValueMap, section: string): Value | undefined {
  const addresses = new Map<string, Value | undefined>(
    sectionsOf(profile).map(([name, { base_url }]) => [name, base_url]),
  );
  return addresses.get(section) ?? addresses.get('llm');
}

/** Merges a profile over its base. If it names another `base_url`, it does not inherit the base's API key. */
function extend(base: ValueMap, heir: ValueMap): ValueMap {
  const merged = mergeDeep(base, heir);
  const keyless = sectionsOf(base)
    .filter(([name]) => addressOf(merged, name) !== addressOf(base, name))
    .map(([name, { api_key: _, ...rest }]) => [name, rest]);
  return mergeDeep({ ...base, ...Object.fromEntries(keyless) }, heir);
}

function checkProfile(value: Value | undefined, place: Place): ValueMap {
  if (!isMap(value)) {
    if (value !== undefined) {
      const message = `A profile must be a map, but this file is ${shown(value)}.`;
      place.error(message, 'Write "llm:" and "agent:" sections, or remove the file.');
    }
    return {};
  }
  checkShape(writtenProfile, value, place, { subject: 'this profile' });
  for (const [section, { api_key: key }] of sectionsOf(value)) {
    if (typeof key !== 'string' || key.trim() === '' || referencesIn(key).length > 0) continue;
    const hint = "Write ${NAME}, and put the key in the environment or the project's .env.";
    place.at(section, 'api_key').error("A key that is written out would enter every run's history.", hint);
  }
  return value;
}

export const sectionsOf = (profile: ValueMap) =>
  LLM_SECTIONS.flatMap((name) => (isMap(profile[name]) ? [[name, profile[name]] as const] : []));

function endpointsOf(profile: ValueMap, marks: EnvMarks): ValueMap {
  const marked = (written: string) => marks.mark(replaceReferences(written, asNativeReference, '$${'));
  const endpoints = sectionsOf(profile).map(([section, { base_url, api_key, extra_body }]) => {
    const entries = Object.entries({ baseUrl: base_url, apiKey: api_key, extraBody: extra_body });
    const own = Object.fromEntries(entries.flatMap(([key, item]) => (item ? [[key, mapStrings(item, marked)]] : [])));
    // This section is merged over `llm`, whose key must not follow it to another address.
    const isElsewhere = addressOf(profile, section) !== addressOf(profile, 'llm');
    return [section, isElsewhere ? { apiKey: '', ...own } : own];
  });
  return Object.fromEntries(endpoints);
}

/** Writes a reference as native definitions do. `${X:?…}` needs no form: the run checks those when it begins. */
function asNativeReference({ name, form, argument }: Reference): string {
  if (form === 'bare') return `\${${name}:-$${name}}`;
  return form === 'default' ? `\${${name}:-${argument}}` : `\${${name}}`;
}
