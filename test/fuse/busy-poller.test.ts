import { expect, test } from 'vitest';
import { BusyPoller } from '../../src/fuse/busy-poller.js';

test('polling backs off while no request arrives, and resumes after one does', () => {
  let [status, readCount] = ['empty', 0];
  const poller = new BusyPoller(() => {
    readCount++;
    return status;
  });
  const isNextCallPolling = () => {
    const previousCount = readCount;
    poller.pollRequest();
    return readCount > previousCount;
  };
  const listPollingCalls = (callCount) => [...Array(callCount).keys()].filter(isNextCallPolling);

  expect(listPollingCalls(15)).toEqual([0, 1, 3, 7]);
  status = 'read';
  expect(listPollingCalls(3)).toEqual([0, 1, 2]);
});
