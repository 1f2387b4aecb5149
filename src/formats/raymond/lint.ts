import { LINT_LEVELS, type LintFinding } from '../../protocol/lint.ts';
import { listed, quote } from '../wording.ts';
import { implicitTag, POLICY_KEYS } from './frontmatter.ts';
import { CLAUDE_MODELS } from './prompt-state.ts';
import { entryPointsOf, isPrompt, stemOf } from './scope.ts';
import { isComputed, type Survey, type SurveyedState } from './survey.ts';
import { isCall, isFork, isReset, stateAttributesOf, type Tag, targetsState, targetsWorkflow } from './tags.ts';

const EFFORTS = ['low', 'medium', 'high'];

const SEVERITIES = {
  'no-entry-point': 'error',
  'ambiguous-entry-point': 'error',
  'frontmatter-parse-error': 'error',
  'invalid-model': 'error',
  'invalid-effort': 'error',
  'missing-target': 'error',
  'missing-return': 'error',
  'missing-fork-next': 'error',
  'ambiguous-state-resolution': 'error',
  'force-implicit-invalid': 'error',
  'invalid-task-value': 'error',
  'unsupported-task-attribute': 'error',
  'missing-ask-next': 'error',
  'unsupported-cd-attribute': 'error',
  'fork-next-mismatch': 'warning',
  'unused-allowed-transition': 'warning',
  'unknown-field': 'warning',
  'unreachable-state': 'warning',
  'dead-end-state': 'warning',
  'call-without-result-path': 'warning',
  'implicit-transition': 'info',
  'script-state-no-static-analysis': 'info',
} as const;

/** A check, and the rest of a sentence that starts with the state's name. */
type Remarks = Iterable<[check: keyof typeof SEVERITIES, text: string]>;

/** Raymond's checks of a scope, the gravest first. */
export function lint(survey: Survey): LintFinding[] {
  const { scope, platform, states } = survey;
  const entries = entryPointsOf(scope, platform);
  const reachable = entries.length > 0 ? survey.reachableFrom(entries) : undefined;
  const about = (file: string, remarks: Remarks) =>
    [...remarks].map(([check, text]) => {
      return { severity: SEVERITIES[check], file, message: `${file || 'The workflow'} ${text}`, check };
    });

  const findings = [
    ...about('', checkEntries(entries)),
    ...scope.strayKeys.flatMap(({ state = '', key }) => about(state, [unknownField(key)])),
    ...[...states.values()].flatMap((state) => {
      const { name, tags, fault } = state;
      const tagRemarks = tags.flatMap((tag) => [...checkNames(tag, survey), ...checkAttributes(tag)]);
      return [
        ...about(name, fault ? [['frontmatter-parse-error', `cannot be run. ${fault.message}`]] : checkState(state)),
        ...about(name, [...tagRemarks, ...checkForks(tags)]),
        ...about(
          name,
          reachable?.has(name) === false ? [['unreachable-state', `cannot be reached from ${entries[0]}.`]] : [],
        ),
      ];
    }),
  ];
  const distinct = new Map(findings.map((finding) => [finding.message, finding]));
  return [...distinct.values()].sort((a, b) => LINT_LEVELS.indexOf(a.severity) - LINT_LEVELS.indexOf(b.severity));
}

const unknownField = (key: string): ['unknown-field', string] => [
  'unknown-field',
  `has the unknown key ${quote(key)}.`,
];

function* checkEntries(entries: string[]): Remarks {
  if (entries.length === 0) yield ['no-entry-point', 'has no entry point. Add a state 1_START or START, in capitals.'];
  if (entries.length > 1) yield ['ambiguous-entry-point', `has the entry points ${listed(entries, 'and')}. Keep one.`];
}

function* checkState({ name, text, frontmatter, policy, tags }: SurveyedState): Remarks {
  if (!isPrompt(name)) {
    yield ['script-state-no-static-analysis', 'is a script, so only the tags that it spells out were checked.'];
    return;
  }
  const { model, effort, allowed_transitions: allowed, force_implicit: forced } = policy;
  if (model && !CLAUDE_MODELS.includes(model)) {
    yield ['invalid-model', `has the model ${quote(model)}. Use ${listed(CLAUDE_MODELS, 'or')}.`];
  }
  if (effort && !EFFORTS.includes(effort)) {
    yield ['invalid-effort', `has the effort ${quote(effort)}. Use ${listed(EFFORTS, 'or')}.`];
  }
  for (const key of Object.keys(frontmatter)) if (!POLICY_KEYS.includes(key)) yield unknownField(key);
  if (tags.length === 0) yield ['dead-end-state', 'has no transition. Tell the model which tag to end with.'];

  const implicit = implicitTag(policy);
  if (implicit && !forced) yield ['implicit-transition', `takes its one <${implicit.name}> even if no tag is emitted.`];
  if (forced && !implicit) {
    yield [
      'force-implicit-invalid',
      'has force_implicit, which needs one allowed transition with a target or payload.',
    ];
  }
  for (const { target } of allowed.length > 1 ? allowed : []) {
    if (target && !text.includes(stemOf(target))) {
      yield ['unused-allowed-transition', `allows a transition to ${quote(target)}, which its prompt never mentions.`];
    }
  }
}

function* checkNames(tag: Tag, survey: Survey): Remarks {
  const names = stateAttributesOf(tag).map((key) => [key, tag.attributes[key]] as const);
  for (const [role, name] of targetsState(tag) ? [['target', tag.body] as const, ...names] : names) {
    if (!name || isComputed(name)) continue;
    const found = survey.named(name);
    const subject = `has a <${tag.name}> whose ${role} ${quote(name)}`;
    if (found.length === 0)
      yield [role === 'return' ? 'missing-return' : 'missing-target', `${subject} does not exist.`];
    if (found.length > 1) yield ['ambiguous-state-resolution', `${subject} may be ${listed(found, 'or')}.`];
  }
  const callsState = isCall(tag) && !targetsWorkflow(tag) && survey.named(tag.body).length > 0;
  if (callsState && survey.resultStatesOf(tag.body).length === 0) {
    yield ['call-without-result-path', `calls ${tag.body}, from which no <result> can be reached.`];
  }
}

function* checkAttributes(tag: Tag): Remarks {
  const { name, attributes } = tag;
  const { task } = attributes;
  if (isCall(tag) && !attributes.return) yield ['missing-return', `has a <${name}> without return="STATE".`];
  if (name === 'ask' && !attributes.next) yield ['missing-ask-next', 'has an <ask> without next="STATE".'];
  if (name === 'ask' && 'cd' in attributes)
    yield ['unsupported-cd-attribute', 'has "cd" on an <ask>, which takes none.'];
  if (task === undefined || isComputed(task)) return;
  if (task !== 'new' && task !== 'inherit')
    yield ['invalid-task-value', `has task=${quote(task)}. Use new or inherit.`];
  if (!isFork(tag) && (!isReset(tag) || task === 'inherit')) {
    yield ['unsupported-task-attribute', `has task=${quote(task)} on a <${name}>, where it does nothing.`];
  }
}

function* checkForks(tags: Tag[]): Remarks {
  const forks = tags.filter(isFork);
  const nexts = new Set(forks.flatMap(({ attributes: { next } }) => (next ? stemOf(next) : [])));
  if (forks.length > 0 && nexts.size === 0 && !tags.some(({ name }) => name === 'goto')) {
    yield ['missing-fork-next', 'has a fork with neither next="STATE" nor a <goto> beside it.'];
  }
  if (nexts.size > 1) yield ['fork-next-mismatch', `has forks whose "next" differs: ${listed([...nexts], 'and')}.`];
}
