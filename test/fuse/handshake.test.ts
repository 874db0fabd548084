import { closeSync, openSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { negotiateInit } from '../../src/fuse/handshake.js';
import { IN_HEADER_SIZE, OPCODE } from '../../src/fuse/protocol.js';
import { createEnvironment } from '../support/index.ts';

/** Returns the descriptor of a regular file that holds one INIT request, in place of `/dev/fuse`. */
function openFakeDevice(minorVersion: number, flags: number): number {
  const request = Buffer.alloc(IN_HEADER_SIZE + 16);
  request.writeUInt32LE(OPCODE.INIT, 4);
  for (const [index, value] of [7, minorVersion, 0, flags].entries())
    request.writeUInt32LE(value, IN_HEADER_SIZE + 4 * index);
  const device = openSync(createEnvironment().writeFile('device', request), 'r+');
  onTestFinished(() => closeSync(device));
  return device;
}

test('a kernel that requires an OPENDIR handler is rejected at INIT, and Linux 5.1 is accepted', () => {
  expect(() => negotiateInit(openFakeDevice(28, 2 ** 24 - 1), false)).toThrow(
    /version 7\.28 is unsupported .*Linux 5\.1.*--driver fuse-native/,
  );
  expect(negotiateInit(openFakeDevice(29, 2 ** 25 - 1), false)).toMatchObject({ passthrough: false });
});
