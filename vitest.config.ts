import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    reporters: ['default', './test/support/summary-reporter.ts'],
    // Most tests wait on processes and deadlines, so more of them fit than there are cores.
    maxWorkers: 4,
    // These only detect a hang: a loaded machine can be six times slower than an idle one.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 50 } },
  },
});
