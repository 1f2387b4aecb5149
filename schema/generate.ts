// Rewrites definition.schema.json. Run it with `npx tsx schema/generate.ts`.
import { writeFileSync } from 'node:fs';
import { definitionJsonSchema } from '../src/formats/native/schema/json-schema.ts';

const file = new URL('definition.schema.json', import.meta.url);
writeFileSync(file, `${JSON.stringify(definitionJsonSchema(), null, 2)}\n`);
