import { isLongId } from './exact-json.ts';
import { isMap, type Value, type ValueMap } from './value.ts';

/* A question's JSON Schema, and an answer's faults, in words for the person who answers. */

const FORMATS: Record<string, string> = { email: 'an email address', uri: 'a web address', date: 'a date' };

const either = (parts: string[]) => new Intl.ListFormat('en', { type: 'disjunction' }).format(parts);
const both = (parts: string[]) => new Intl.ListFormat('en').format(parts);
const quoted = (value: Value) => JSON.stringify(value);

/** Completes "The answer must be …". */
export function schemaInWords(schema: Value | undefined): string {
  if (!isMap(schema)) return 'anything';
  const choices = 'const' in schema ? [schema.const ?? null] : schema.enum;
  if (Array.isArray(choices)) return either(choices.map(quoted));
  const variants = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(variants)) return either(variants.map(schemaInWords));
  const types = [schema.type ?? (schema.properties ? 'object' : [])].flat();
  return either(types.map((type) => typeInWords(type, schema))) || 'what the question asks for';
}

function typeInWords(type: Value, schema: ValueMap): string {
  const words = (...parts: (Value | undefined)[]) => parts.filter(Boolean).join(' ');
  const { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below, multipleOf, pattern } = schema;
  switch (type) {
    case 'integer':
    case 'number':
      return words(
        type === 'integer' ? 'a whole number' : 'a number',
        minimum !== undefined && maximum !== undefined ? `from ${minimum} to ${maximum}` : amount(minimum, maximum),
        above !== undefined && `above ${above}`,
        below !== undefined && `below ${below}`,
        multipleOf && `in steps of ${multipleOf}`,
      );
    case 'string':
      return words(
        FORMATS[String(schema.format)] ?? 'text',
        amount(schema.minLength, schema.maxLength, 'character'),
        pattern && `that matches the pattern ${pattern}`,
      );
    case 'array':
      return words(
        'a JSON list',
        amount(schema.minItems, schema.maxItems, 'item'),
        isMap(schema.items) && `(each ${schemaInWords(schema.items)})`,
      );
    case 'object': {
      const required = [schema.required].flat();
      const fields = Object.entries(isMap(schema.properties) ? schema.properties : {}).map(
        ([name, inner]) => `"${name}" (${schemaInWords(inner)}${required.includes(name) ? '' : ', if you like'})`,
      );
      return words('a JSON object', fields.length > 0 && `with ${both(fields)}`);
    }
    case 'boolean':
      return 'true or false';
    default:
      return String(type);
  }
}

function amount(least: Value | undefined, most: Value | undefined, unit?: string): string | undefined {
  if (least === undefined && most === undefined) return undefined;
  const range =
    least === undefined ? `at most ${most}` : most === undefined ? `at least ${least}` : `${least} to ${most}`;
  return unit ? `of ${range} ${unit}${(most ?? least) === 1 ? '' : 's'}` : `of ${range}`;
}

/** As a validator reports one. */
interface Fault {
  instancePath: string;
  keyword: string;
  message?: string;
  params: Record<string, unknown>;
}

/** The rules that `schemaInWords` spells out. */
const SPELT_OUT = /^(type|enum|const|anyOf|oneOf|pattern|multipleOf|(m(in|ax)|exclusiveM(in|ax))(imum|Length|Items))$/;

/** A sentence for each fault that the schema in words would not point to by itself. */
export function faultsInWords(faults: Fault[], answer: Value): string[] {
  const sentences = faults.flatMap(({ instancePath, keyword, message, params }) => {
    const where = instancePath.slice(1).replaceAll('/', '.');
    const field = (name: unknown) => `"${[where, name].filter(Boolean).join('.')}"`;
    if (keyword === 'required') return `${field(params.missingProperty)} is missing.`;
    if (keyword === 'additionalProperties') return `${field(params.additionalProperty)} is not asked for.`;
    if (where) return SPELT_OUT.test(keyword) ? `${field('')} is wrong.` : `${field('')} ${message}.`;
    const isTooLong = keyword === 'type' && typeof answer === 'string' && isLongId(answer.trim());
    if (isTooLong) return 'It has too many digits to be kept exactly as a number.';
    return SPELT_OUT.test(keyword) ? [] : `It ${message}.`;
  });
  return [...new Set(sentences)];
}
