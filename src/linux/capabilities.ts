import { bindCheckedCall, prctl } from './libc.js';

const CAPABILITY = { DAC_OVERRIDE: 1, DAC_READ_SEARCH: 2, SETPCAP: 8, SYS_ADMIN: 21 } as const;
export type Capability = keyof typeof CAPABILITY;

const capget = bindCheckedCall('int capget(void *, void *)');
const capset = bindCheckedCall('int capset(void *, void *)');

const LINUX_CAPABILITY_VERSION_3 = 0x20080522;
const [EFFECTIVE, INHERITABLE] = [0, 2];
const PR_SET_PDEATHSIG = 1;
const PR_GET_SECUREBITS = 27;
const PR_SET_SECUREBITS = 28;
const SECBIT_NOROOT = 1;
const PR_CAP_AMBIENT = 47;
const AMBIENT = { IS_SET: 1, RAISE: 2, CLEAR_ALL: 4 };
const SIGKILL = 9;

const createHeader = () => Uint32Array.of(LINUX_CAPABILITY_VERSION_3, 0);

/** Returns the effective, permitted and inheritable masks for capabilities 0-31, then those for 32-63. */
function getCapabilitySets(): Uint32Array {
  const sets = new Uint32Array(6);
  capget(createHeader(), sets);
  return sets;
}

export function hasCapability(name: Capability): boolean {
  return ((getCapabilitySets()[EFFECTIVE] ?? 0) & (1 << CAPABILITY[name])) !== 0;
}

function setAmbientCapabilities(capabilities: number[]): void {
  prctl(PR_CAP_AMBIENT, AMBIENT.CLEAR_ALL, 0, 0, 0);
  for (const capability of capabilities) prctl(PR_CAP_AMBIENT, AMBIENT.RAISE, capability, 0, 0);
}

/**
 * Calls `spawn` so that the child inherits only the `requested` capabilities that this process has. They must
 * be dropped before exec, because capabilities are per thread and Node.js starts several threads.
 */
export function spawnWithCapabilities<Result>(requested: Capability[], spawn: () => Result): Result {
  const inherited = requested.filter(hasCapability).map((name) => CAPABILITY[name]);
  const originalAmbient = Object.values(CAPABILITY).filter((capability) =>
    prctl(PR_CAP_AMBIENT, AMBIENT.IS_SET, capability, 0, 0),
  );
  const secureBits = prctl(PR_GET_SECUREBITS, 0, 0, 0, 0);
  // Without SECBIT_NOROOT, root regains all capabilities on exec.
  const shouldSetNoRoot = process.geteuid?.() === 0 && hasCapability('SETPCAP');
  const originalSets = getCapabilitySets();
  const spawnSets = originalSets.slice();
  spawnSets[INHERITABLE] = inherited.reduce((bits, capability) => bits | (1 << capability), 0);
  spawnSets[INHERITABLE + 3] = 0;

  capset(createHeader(), spawnSets);
  setAmbientCapabilities(inherited);
  if (shouldSetNoRoot) prctl(PR_SET_SECUREBITS, secureBits | SECBIT_NOROOT, 0, 0, 0);
  try {
    return spawn();
  } finally {
    if (shouldSetNoRoot) prctl(PR_SET_SECUREBITS, secureBits, 0, 0, 0);
    capset(createHeader(), originalSets);
    setAmbientCapabilities(originalAmbient);
  }
}

export function setParentDeathSignal(): void {
  prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
}
