import type { BytePath } from '../../util/byte-path.js';

/** `name.part01.rar`, or `name.rar` followed by `.r00` to `.r99`, `.s00` and so on. */
const VOLUME_SUFFIX = /(?:part(\d{1,9}))?\.(?:rar|([r-z])(\d\d))$/i;

/** A name that this accepts is a volume only if `groupVolumeNames` returns it. */
export const mayBeVolumeName = (name: string) => /.\.(?:rar|[r-z]\d\d)$/is.test(name);

/** Returns the name of a volume without its number and extension. */
export const getSetName = (name: BytePath) =>
  name.replace(VOLUME_SUFFIX, '').replace(/[ ._-]$/, '') as BytePath;

/** Returns a test for the volumes that may share a set with one of `names`, or undefined if none can. */
export function createVolumeFilter(names: Iterable<BytePath>): ((name: BytePath) => boolean) | undefined {
  const getKey = (name: BytePath) => getSetName(name).toLowerCase();
  const keys = new Set(Iterator.from(names).filter(mayBeVolumeName).map(getKey));
  return keys.size === 0 ? undefined : (name) => mayBeVolumeName(name) && keys.has(getKey(name));
}

const getStem = (name: BytePath) => name.slice(0, -'.rar'.length);

interface VolumeName {
  name: BytePath;
  setName: string;
  index: number;
}

function parseVolumeName(name: BytePath, oldStyleStems: Set<string>): VolumeName {
  const [suffix = '', partNumber, letter, digits] = VOLUME_SUFFIX.exec(name) ?? [];
  const stem = getStem(name);
  if (letter)
    return { name, setName: stem, index: (Number.parseInt(letter, 36) - 27) * 100 + Number(digits) };
  // In `Film.Part1.rar` beside `Film.Part1.r00`, the number belongs to the title.
  if (!partNumber || oldStyleStems.has(stem.toLowerCase())) return { name, setName: stem, index: -1 };
  return { name, setName: `${name.slice(0, -suffix.length)}/`, index: Number(partNumber) };
}

/** Letter case matters only between sets that would otherwise be merged. */
function splitByCase(volumes: VolumeName[]): VolumeName[][] {
  if (new Set(volumes.map(({ index }) => index)).size === volumes.length) return [volumes];
  return [...Map.groupBy(volumes, ({ setName }) => setName).values()];
}

/** Groups the names of one directory into sets, sorted by name, each with its volumes in order. */
export function groupVolumeNames(names: BytePath[]): BytePath[][] {
  const oldStyleStems = new Set(
    names.filter((name) => /\.r\d\d$/i.test(name)).map((name) => getStem(name).toLowerCase()),
  );
  const volumes = names.toSorted().map((name) => parseVolumeName(name, oldStyleStems));
  return (
    [...Map.groupBy(volumes, ({ setName }) => setName.toLowerCase()).values()]
      .flatMap(splitByCase)
      .map((set) => set.sort((left, right) => left.index - right.index).map(({ name }) => name))
      // Other formats use extensions such as `.z01` and `.v64`.
      .filter((set) => /\.r..$/i.test(set[0] ?? ''))
  );
}
