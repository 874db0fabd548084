/** The worker that lists a directory also stats up to this many of its files, in the same request. */
export const MAX_INLINE_STAT_FILES = 256;

/** Directories are listed ahead of the current one, so that a slow source has many requests in flight. */
export const MAX_PREFETCH_COUNT = 192;

/** Limits the files between their stat request and their event. Enough to fill every worker's queue. */
export const MAX_PENDING_FILES = 1024;

/** Limits the backlog behind a slow file, where the events of unchanged directories also queue. */
export const MAX_QUEUED_EVENTS = 2048;
