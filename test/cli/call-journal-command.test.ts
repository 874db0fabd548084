import { expect, it, vi } from 'vitest';
import { callCommand } from '../../src/cli/shared/call-command.js';
import { callJournalCommand } from '../../src/cli/shared/call-journal-command.js';
import { MidfsError } from '../../src/util/errors.js';

vi.mock('../../src/cli/shared/call-command.js', () => ({ callCommand: vi.fn() }));

it.each([
  ['after it saved the correction', () => new Date(), ['set', 'export']],
  ['before it saved the correction', () => new Date(0), ['set', 'export', 'set']],
])('set takes effect once if the daemon is killed %s', async (_, getLatestTime, expectedCommands) => {
  const mock = vi.mocked(callCommand).mockReset();
  mock.mockRejectedValueOnce(new MidfsError('disconnected'));
  mock.mockImplementation(async () => [{ at: getLatestTime().toISOString() }]);
  await callJournalCommand({}, 'set', { copyIds: [1], fields: { episode: '+1' } });
  expect(mock.mock.calls.map(([, command]) => command)).toEqual(expectedCommands);
});
