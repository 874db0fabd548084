import { FILE_KEY_PREFIX } from '../contracts/etcd.js';
import { cidOf } from '../hashing/cid.js';
import { type EtcdClient, getRangeEnd, type KeyValuePair } from './etcd-client.js';
import { splitKey } from './keys.js';

const BASE32_IN_KEY_ORDER = [...'234567abcdefghijklmnopqrstuvwxyz'];
/** The common prefix of all midhash ids. The next character is a, b, c or d. */
const MIDHASH_ID_PREFIX = cidOf('midhash', new Uint8Array(32)).slice(0, 10);
const FILE_RANGE_END = getRangeEnd(FILE_KEY_PREFIX);

/** etcd counts the rest of the range for every page, so a long range is read as many short ranges. */
const RANGE_BOUNDARIES = [
  FILE_KEY_PREFIX,
  ...[...'abcd'].flatMap((first) =>
    BASE32_IN_KEY_ORDER.map((next) => FILE_KEY_PREFIX + MIDHASH_ID_PREFIX + first + next),
  ),
  FILE_RANGE_END,
];

async function* readFilePages(etcd: EtcdClient, revision: number): AsyncGenerator<KeyValuePair[]> {
  for await (const { pairs, more } of etcd.readPages(FILE_KEY_PREFIX, FILE_RANGE_END, revision)) {
    if (more) break;
    return yield pairs;
  }
  for (const [index, end] of RANGE_BOUNDARIES.slice(1).entries())
    for await (const { pairs } of etcd.readPages(RANGE_BOUNDARIES[index] ?? FILE_KEY_PREFIX, end, revision))
      yield pairs;
}

/** Yields every key under `FILE_KEY_PREFIX` at `revision`, in batches that never split a record. */
export async function* listFileKeys(etcd: EtcdClient, revision: number): AsyncGenerator<KeyValuePair[]> {
  const pages = readFilePages(etcd, revision);
  let partialRecord: KeyValuePair[] = [];
  for (let page = await pages.next(); !page.done;) {
    // Prefetch the next page while the caller processes this one.
    const nextPage = pages.next();
    nextPage.catch(() => {});
    const pairs = partialRecord.concat(page.value);
    const [lastId] = splitKey(pairs.at(-1)?.key ?? FILE_KEY_PREFIX);
    partialRecord = pairs.splice(pairs.findLastIndex(({ key }) => splitKey(key)[0] !== lastId) + 1);
    yield pairs;
    page = await nextPage;
  }
  yield partialRecord;
}
