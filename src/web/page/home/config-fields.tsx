import { useId } from 'react';
import { settingText } from '../../../protocol/config-form.ts';
import { settingValue } from '../../../protocol/typed-values.ts';
import { isMap, type Value, type ValueMap } from '../../../protocol/value.ts';

const LONGEST_LINE = 60;

interface Props {
  defaults: ValueMap;
  /** The settings that a practice run gets, whatever is typed. */
  fixed: ValueMap;
  /** The text of each field that was edited. */
  typed: Record<string, string>;
  problems: Record<string, string>;
  onType(name: string, text: string): void;
}

export function ConfigFields({ defaults, fixed, typed, problems, onType }: Props) {
  const shown = Object.entries({ ...defaults, ...fixed });
  if (shown.length === 0) return null;
  const [unfit] = Object.keys(problems);
  return (
    <details className="config">
      <summary>Config{unfit && <span className="problem"> has a problem in {unfit}</span>}</summary>
      {shown.map(([name, value]) => {
        const isFixed = Object.hasOwn(fixed, name);
        const text = isFixed ? settingText(value) : (typed[name] ?? settingText(value));
        const setting = { name, value, text, isFixed, problem: problems[name] };
        return <Setting key={name} {...setting} onText={(text) => onType(name, text)} />;
      })}
    </details>
  );
}

interface SettingProps {
  name: string;
  /** The default, which decides what kind of field it gets. */
  value: Value;
  text: string;
  isFixed: boolean;
  problem?: string;
  onText(text: string): void;
}

function Setting({ name, value, text, isFixed, problem, onText }: SettingProps) {
  const id = useId();
  const label = (
    <label htmlFor={id}>
      {name} {isFixed && <span className="faint">(set by the practice run)</span>}
    </label>
  );
  if (typeof value === 'boolean') {
    return (
      <div className="choice">
        <input
          id={id}
          type="checkbox"
          disabled={isFixed}
          checked={settingValue(text, value) === true}
          onChange={({ target }) => onText(String(target.checked))}
        />
        {label}
      </div>
    );
  }
  const first = settingText(value);
  const Field = first.length > LONGEST_LINE || first.includes('\n') || isMap(value) ? 'textarea' : 'input';
  return (
    <div className="field">
      {label}
      <Field
        id={id}
        {...(Field === 'textarea' && { rows: 4 })}
        value={text}
        disabled={isFixed}
        aria-invalid={problem !== undefined}
        aria-describedby={`${id}-problem`}
        onChange={({ target }) => onText(target.value)}
      />
      {problem && (
        <span id={`${id}-problem`} className="problem">
          {problem}
        </span>
      )}
    </div>
  );
}
