import { SingleBar } from 'cli-progress';
import prettyBytes from 'pretty-bytes';
import type { ScanCommandProgress } from '../../indexer/commands/scan.js';
import { formatCount } from './output.js';

const BAR_WIDTH = 30;
const TYPICAL_FILE_COUNT = 5000;

/** Shows a scan's progress on a terminal: finding files, then hashing them. */
export function startScanProgressBar(): { update(progress: ScanCommandProgress): void; stop(): void } {
  let totalBytes = 0;
  const bar = new SingleBar({
    clearOnComplete: true,
    linewrap: true,
    format: (_, { progress }, { text }) => {
      const filledWidth = Math.round(progress * BAR_WIDTH);
      return `${'█'.repeat(filledWidth)}${'░'.repeat(BAR_WIDTH - filledWidth)} ${text}`;
    },
  });
  bar.start(1, 0, { text: 'scanning' });
  return {
    update(progress) {
      if ('files' in progress) {
        // The total is unknown until the scan ends, so the bar approaches 100% asymptotically.
        bar.update(progress.files / (progress.files + TYPICAL_FILE_COUNT), {
          text: `${formatCount(progress.files, 'file')} found`,
        });
        return;
      }
      totalBytes = Math.max(totalBytes, progress.bytesLeft, 1);
      bar.update(1 - progress.bytesLeft / totalBytes, {
        text: `${prettyBytes(progress.bytesLeft)} left to hash`,
      });
    },
    stop: () => bar.stop(),
  };
}
