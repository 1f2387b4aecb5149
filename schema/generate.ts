// Rewrites the schemas in this folder. Run it with `npx tsx schema/generate.ts`.
import { writeFileSync } from 'node:fs';
import { definitionJsonSchema } from '../src/formats/native/schema/json-schema.ts';
import { settingsJsonSchema } from '../src/notices/settings.ts';

for (const [name, schema] of Object.entries({ definition: definitionJsonSchema(), notify: settingsJsonSchema() })) {
  writeFileSync(new URL(`${name}.schema.json`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
}
