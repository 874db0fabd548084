import { MIB } from '../hashing/sampling.js';
import type { AnalysisSettings } from '../model/settings.js';
import type { Source } from '../model/source.js';
import type { ThrottleState } from './throttle.js';

export interface SourceActivity {
  scanningSourceIds: number[];
  playingSourceIds: number[];
}

/** In bytes per second. It causes two seeks per second, which does not disturb playback. */
const PLAYBACK_RATE_LIMIT = 2 * MIB;

/** A range with `from` equal to `to` covers the whole day. */
export function isWithinHours(hours: AnalysisSettings['hours'], now = new Date()): boolean {
  if (!hours) return true;
  const minuteOfDay = now.getHours() * 60 + now.getMinutes();
  const { from, to } = hours;
  return from < to ? minuteOfDay >= from && minuteOfDay < to : minuteOfDay >= from || minuteOfDay < to;
}

/** Decides when background analysis is paused or rate-limited. */
export class ThrottlePolicy {
  isPaused = false;
  activity: SourceActivity = { scanningSourceIds: [], playingSourceIds: [] };

  constructor(public settings: AnalysisSettings) {}

  /** Returns the reason why no background job may run, or undefined if jobs may run. */
  getStopReason(): 'paused' | 'outside hours' | undefined {
    if (this.isPaused) return 'paused';
    return isWithinHours(this.settings.hours) ? undefined : 'outside hours';
  }

  hasActivity(): boolean {
    return this.activity.scanningSourceIds.length + this.activity.playingSourceIds.length > 0;
  }

  /** Returns the state for the disk of `sources`. Only the configured rate limits a foreground job. */
  getThrottleState(sources: Source[], isForeground: boolean, isVerifying: boolean): ThrottleState {
    const hasAnySource = (sourceIds: number[]) => sources.some(({ id }) => sourceIds.includes(id));
    const isPlaying = hasAnySource(this.activity.playingSourceIds);
    const shouldPause = !isForeground && (isVerifying || hasAnySource(this.activity.scanningSourceIds));
    const shouldSlowDown = !isForeground && isPlaying;
    const { maxBytesPerSecond } = this.settings;
    return {
      command: shouldPause ? 'pause' : 'run',
      bytesPerSecond: shouldSlowDown
        ? Math.min(maxBytesPerSecond || PLAYBACK_RATE_LIMIT, PLAYBACK_RATE_LIMIT)
        : maxBytesPerSecond,
      keepCached: isPlaying,
      isYielding: shouldPause || shouldSlowDown,
    };
  }
}
