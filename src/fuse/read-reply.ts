import koffi from 'koffi';
import { bindUncheckedCall, write } from '../linux/libc.js';
import { OUT_HEADER_SIZE } from './protocol.js';
import type { RequestId } from './request.js';

const madvise = bindUncheckedCall('int madvise(void *, size_t, int)');

const MADV_HUGEPAGE = 14;
const HUGE_PAGE_SIZE = 2 * 2 ** 20;
/** The body starts on a page boundary, so that the kernel copies each page in one piece. */
const BODY_OFFSET = 4096;

/** The kernel pins the buffer page by page while it copies a reply, which is faster within a huge page. */
function allocateHugePage(): Buffer {
  const memory = Buffer.allocUnsafeSlow(2 * HUGE_PAGE_SIZE);
  const start = HUGE_PAGE_SIZE - Number(koffi.address(memory) % BigInt(HUGE_PAGE_SIZE));
  const page = memory.subarray(start, start + HUGE_PAGE_SIZE);
  madvise(page, page.length, MADV_HUGEPAGE);
  return page;
}

/** A reused buffer for replies to READ. Fill the body and send it with no `await` between. */
export class ReadReply {
  private readonly message = allocateHugePage().subarray(BODY_OFFSET - OUT_HEADER_SIZE);

  constructor(private readonly device: number) {}

  /** Returns a view of the first `length` bytes of the body. */
  getBody(length: number): Uint8Array {
    return new Uint8Array(this.message.buffer, this.message.byteOffset + OUT_HEADER_SIZE, length);
  }

  send([low, high]: RequestId, bodyLength: number): void {
    const { message } = this;
    message.writeUInt32LE(OUT_HEADER_SIZE + bodyLength, 0);
    message.writeUInt32LE(0, 4);
    message.writeUInt32LE(low, 8);
    message.writeUInt32LE(high, 12);
    write(this.device, message, OUT_HEADER_SIZE + bodyLength);
  }
}
