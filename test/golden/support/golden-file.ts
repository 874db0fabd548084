import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type Installation, RECORDING_CHECKOUT } from './installation.ts';

/** Keys whose values are sentences for people, which any release may reword. */
const FREE_TEXT_KEYS = new Set(['why', 'problem', 'error', 'detail', 'fix', 'copyingBecause', 'description']);

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g;

/** Replaces the random ids and wall-clock times of corrections and scans that were made during the test. */
export const maskIdsAndTimes = (value: unknown) =>
  JSON.parse(JSON.stringify(value).replace(UUID, '<uuid>').replace(ISO_TIME, '<time>'));

/** Replaces the fields of `midfs status` that differ between runs, if they have the documented type. */
export function maskStatus(status) {
  const pids = Object.entries(status.pids).map(([name, pid]) => [
    name,
    Number.isInteger(pid) ? '<pid>' : pid,
  ]);
  return maskIdsAndTimes({ ...status, pids: Object.fromEntries(pids) });
}

/** Compares `actual` with `expected/NAME.json`. Only `MIDFS_RECORD_FROM` makes it write that file first. */
export function expectGolden(name: string, actual: unknown, installation?: Installation): void {
  const maskFreeText = (key: string, value: unknown) =>
    FREE_TEXT_KEYS.has(key) && typeof value === 'string' && value ? '<text>' : value;
  let text = JSON.stringify(actual, maskFreeText, 2);
  if (installation) text = text.replaceAll(installation.rootDirectory, '<root>');
  if (installation?.url) text = text.replaceAll(installation.url, '<url>');

  const file = join(import.meta.dirname, '../expected', `${name}.json`);
  if (RECORDING_CHECKOUT) writeFileSync(file, `${text}\n`);
  expect(JSON.parse(text)).toEqual(JSON.parse(readFileSync(file, 'utf8')));
}
