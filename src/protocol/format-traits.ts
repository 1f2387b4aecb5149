/** What sets the workflows of a format apart. Code outside the formats asks for a trait, never for a format's name. */
export interface FormatTraits {
  /** The workflow is a script, its `executor`, which drives Chrome through the `agent-browser` program. */
  hasExecutor?: true;
  /** Its state is copied to `workflows/state.json`, where LocoAgent's tools read it. */
  mirrorsState?: true;
  /** A `schedule` such as "hourly" is only a label, until `pawl schedule apply` names the workflow. */
  scheduleIsLabel?: true;
  /** The workflow is a list of components, which a person or an agent answers one by one in a session. */
  hasComponents?: true;
  /** `--input` goes into its prompts as it was typed, and is not read as JSON. */
  inputIsText?: true;
  takesRaymondFlags?: true;
  /** The JSON Schema of definitions describes it, so the console's editor can complete its keys. */
  followsSchema?: true;
  /** `pawl gen --native` writes this format, and with `--force` may replace such a file. */
  canBeGenerated?: true;
}

const TRAITS = {
  native: { followsSchema: true, canBeGenerated: true },
  locoagent: { followsSchema: true, hasExecutor: true, mirrorsState: true, scheduleIsLabel: true },
  flow: { hasComponents: true, inputIsText: true },
  raymond: { inputIsText: true, takesRaymondFlags: true },
  pipeline: {},
} satisfies Record<string, FormatTraits>;

export type FormatName = keyof typeof TRAITS;

/** A workflow whose file is gone has no format, and so no traits. */
export const traitsOf = (format: FormatName | undefined): FormatTraits => (format ? TRAITS[format] : {});
