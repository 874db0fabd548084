/** Like `Date.now`, but a step of the system clock does not affect it. For deadlines that are stored. */
export const getMonotonicTime = () => Math.round(performance.timeOrigin + performance.now());
