import { expect, test } from 'vitest';
import { getNameKey, getTitleKey } from '../../src/parser/keys.js';

test.each([
  ['Low Tide', 'LOW TIDE'],
  ['Renée', 'RENE\u0301E'],
  ['Straße', 'STRASSE'],
  ['ΟΔΟΣ', 'οδος'],
])('%s and %s have the same name key', (left, right) => {
  expect(getNameKey(left)).toBe(getNameKey(right));
});

test('names that differ in an accent have different name keys', () => {
  expect(getNameKey('Renée')).not.toBe(getNameKey('Renee'));
});

test.each([
  ['The Depot', 'the.depot'],
  ['R.A.I.D.', 'Raid'],
  ["Ada's Salt & Pepper!", 'adas salt and pepper'],
  ['Signal: Lost', 'Signal - Lost'],
  ['Renée', 'Renee'],
  ['Søren Łódź', 'Soren Lodz'],
  ['Ｔｉｄｅ ２', 'Tide 2'],
  ['Οδός Α', 'ΟΔΟΣΑ'],
])('%s and %s have the same title key', (left, right) => {
  expect(getTitleKey(left)).toBe(getTitleKey(right));
});

test.each([
  ['Tide', 'Tide 2'],
  ['海の道', '山の道'],
  ['ハス', 'バス'],
  ['мой', 'мои'],
  ['दिल', 'दाल'],
  ['!!!', '???'],
  ['+', ''],
])('%s and %s have different title keys', (left, right) => {
  expect(getTitleKey(left)).not.toBe(getTitleKey(right));
});
