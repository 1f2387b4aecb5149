import { expect, test } from 'vitest';
import { parseTime } from './parse-time.ts';

test.each([
  ['Mon, 03 Jul 2023 10:25:00 CEST', '2023-07-03T08:25'],
  ['Fri, 19 Nov 2021 01:45:08 +02:00', '2021-11-18T23:45'],
  ['Sun, 2 Oct 2022 12:11:52 +0200', '2022-10-02T10:11'],
  ['Tue, 04 Jul 23 10:00 GMT', '2023-07-04T10:00'],
  ['Tue, 04 Jul 2023 10:00:00 GMT+0200', '2023-07-04T08:00'],
  ['Tuesday,  4 July 2023 9:00:00 -0330 (NDT)', '2023-07-04T12:30'],
  ['04 sept 2023 10:00:00 edt', '2023-09-04T14:00'],
  ['Sunday, 06-Nov-94 08:49:37 GMT', '1994-11-06T08:49'],
  ['2023-07-04 10:00:00 UTC', '2023-07-04T10:00'],
  ['2023-07-04T10:00:00+02', '2023-07-04T08:00'],
])('%s is %s', (text, iso) => expect(new Date(parseTime(text)).toISOString().slice(0, 16)).toBe(iso));

test.each([
  'dom, 02 ott 2022 18:55:00 GMT',
  'Thu, 30 Feb 2023 10:00:00 GMT',
  'Tue, 04 Jul 2023 10:00:00 IST',
  'Tue, 04 Jul 2023 10:00:00',
  'Tue, 04 Jul 2023 10:00 PM',
  '03/04/2023',
])('%s is not guessed at', (text) => expect(parseTime(text)).toBeNaN());
