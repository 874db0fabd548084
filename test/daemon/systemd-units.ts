import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIRECTORY } from '../support/index.ts';

export const getUnitPath = (name: string) => join(PROJECT_DIRECTORY, 'systemd', name);

export function readUnitSettings(unit: string): Record<string, string> {
  const lines = readFileSync(getUnitPath(unit), 'utf8').matchAll(/^(\w+)=(.*)$/gm);
  return Object.fromEntries(Array.from(lines, ([, key, value]) => [key, value]));
}

/** Returns the arguments that the unit's ExecStart passes to midfs. */
export function readUnitArguments(unit: string): string[] {
  const words = (readUnitSettings(unit).ExecStart ?? '').replaceAll('%%', '%').split(' ');
  return words.slice(words.indexOf('midfs') + 1);
}

/** Returns the setpriv flags that grant the same capabilities as the unit. */
export function getCapabilityFlags(unit: string): string[] {
  const { AmbientCapabilities: ambient, CapabilityBoundingSet: bounding } = readUnitSettings(unit);
  const formatCapabilities = (names = '') => `-all${names.toLowerCase().replace(/ ?cap_/g, ',+')}`;
  return [
    `--inh-caps=${formatCapabilities(ambient)}`,
    `--ambient-caps=${formatCapabilities(ambient)}`,
    `--bounding-set=${formatCapabilities(bounding)}`,
  ];
}
