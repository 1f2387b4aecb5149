import { expect, test } from 'vitest';
import { looksRandom, ntfy } from './ntfy.ts';

test('tells a random topic from one that a person made up', () => {
  const random = ['pawl-9f86d081884c7d659a2feaa0c55ad015', 'rT4kQ9zLm2VxPa7e', '123e4567-e89b-12d3-a456-426614174000'];
  const madeUp = ['alerts', 'my-company-notifications', 'MyCompanyAlertsTopic', 'pawl-2026-alerts-01', 'a1b2c3d4'];
  expect([...random, ...madeUp].filter(looksRandom)).toEqual(random);
});

test.each(['ntfy.sh/topic', 'https://ntfy.sh', 'https://ntfy.sh/a b', 'https://me:secret@ntfy.sh/topic'])(
  'refuses the url %s without quoting it',
  (url) => {
    expect(() => ntfy({ url }, {})).toThrow(/^Its "url" must be that of a topic, such as https:\/\/ntfy.sh\/TOPIC\./);
  },
);
