import { type SerializedError, serializeError } from '../util/serialized-error.js';
import type { BatchResponse } from './worker/index.js';

/** Long enough to amortize the message overhead, and short enough to spread slow requests over workers. */
const TARGET_BATCH_MS = 8;

/** Groups requests into batches, and adapts the batch size to the measured time per request. */
export class RequestBatcher<Request, Result> {
  private requests: Request[] = [];
  private resolvers: ((result: Result | SerializedError) => void)[] = [];
  private batchSize = 1;

  constructor(
    private readonly maxBatchSize: number,
    private readonly sendBatch: (requests: Request[]) => Promise<BatchResponse<Result>>,
  ) {}

  /** Never rejects: a failure resolves to a `SerializedError`. */
  submitRequest(request: Request): Promise<Result | SerializedError> {
    return new Promise((resolve) => {
      this.resolvers.push(resolve);
      const count = this.requests.push(request);
      if (count >= this.batchSize) this.flushBatch();
      else if (count === 1) setImmediate(() => this.flushBatch());
    });
  }

  private flushBatch(): void {
    const { requests, resolvers } = this;
    if (requests.length === 0) return;
    this.requests = [];
    this.resolvers = [];
    this.sendBatch(requests).then(
      ({ results, elapsedMs }) => {
        const targetSize = Math.ceil((TARGET_BATCH_MS * results.length) / elapsedMs);
        this.batchSize = Math.min(this.maxBatchSize, targetSize);
        for (const [index, result] of results.entries()) resolvers[index]?.(result);
      },
      (error) => {
        for (const resolve of resolvers) resolve(serializeError(error));
      },
    );
  }
}
