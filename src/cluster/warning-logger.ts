import { logMessage } from '../util/log.js';

const MAX_WARNING_COUNT = 1000;
const MAX_LINE_LENGTH = 400;

export type WarningLogger = (key: string, reason: string) => void;

/** Deduplicates and limits warnings: invalid keys are read repeatedly, and etcd may hold any number. */
export function createWarningLogger(prefix: string): WarningLogger {
  const loggedLines = new Set<string>();
  return (key, reason) => {
    const line = `skipping ${prefix}${key} in etcd: ${reason}`.slice(0, MAX_LINE_LENGTH);
    if (loggedLines.has(line) || loggedLines.size >= MAX_WARNING_COUNT) return;
    logMessage(line);
    if (loggedLines.add(line).size === MAX_WARNING_COUNT)
      logMessage(`logged ${MAX_WARNING_COUNT} invalid etcd keys; suppressing further warnings`);
  };
}
