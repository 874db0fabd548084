import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  ChangedError,
  getSystemErrorCode,
  MidfsError,
  UsageError,
  UserError,
} from '../../src/util/errors.js';
import {
  deserializeError,
  getErrorReason,
  isMissingFileError,
  serializeError,
} from '../../src/util/serialized-error.js';

const roundTripError = (error) => deserializeError(JSON.parse(JSON.stringify(serializeError(error))));

function createMissingFileError() {
  try {
    readFileSync('/nonexistent/file');
  } catch (error) {
    return error;
  }
}

test.each([
  [UserError, 'UserError', 'user'],
  [UsageError, 'UsageError', 'usage'],
  [ChangedError, 'ChangedError', 'changed'],
])('%o takes the arguments of Error, and survives serialization', (ErrorClass, name, code) => {
  const cause = createMissingFileError();
  const error = new ErrorClass('a.mkv: cannot be read', { cause });
  expect(error.cause).toBe(cause);
  expect(new ErrorClass('no cause')).not.toHaveProperty('cause');
  for (const copy of [error, roundTripError(error)]) {
    expect(copy).toBeInstanceOf(ErrorClass);
    expect(copy).toBeInstanceOf(UserError);
    expect(copy).toMatchObject({ name, code, message: 'a.mkv: cannot be read', cause: { code: 'ENOENT' } });
  }
});

test('the message ends with the remedy, which also survives as a field', () => {
  const error = roundTripError(new MidfsError('timeout', 'a; b', { remedy: 'try again' }));
  expect(error).toBeInstanceOf(MidfsError);
  expect(error).toMatchObject({
    code: 'timeout',
    message: 'a; b; try again',
    summary: 'a; b',
    remedy: 'try again',
  });
  expect(getSystemErrorCode(error)).toBeUndefined();
});

test('a system error keeps its code and message, and its reason omits the path', () => {
  const error = createMissingFileError();
  expect(roundTripError(error)).toMatchObject({ code: 'ENOENT', errno: error.errno, message: error.message });
  expect(getErrorReason(serializeError(error))).toBe('no such file or directory');
  expect(isMissingFileError(serializeError(error))).toBe(true);
});

test('a bug keeps its stack trace, and does not become a MidfsError', () => {
  const error = new TypeError('undefined is not a function');
  expect(roundTripError(error)).not.toBeInstanceOf(MidfsError);
  expect(roundTripError(error).stack).toBe(error.stack);
  expect(roundTripError('thrown string').message).toBe('thrown string');
});
