import { MidfsError } from '../util/errors.js';
import { deserializeError, type SerializedError, serializeError } from '../util/serialized-error.js';

/** Carries messages to one peer, in order. */
export interface Transport {
  /** Drops `message` if the peer has gone. */
  send(message: unknown): void;
  /** Called once. `onClose` follows the last message; it gets an error if the peer violated the protocol. */
  listen(onMessage: (message: unknown) => void, onClose: (error?: Error) => void): void;
}

/** Functions by name. Their arguments and results must survive the transport's serialization. */
export type Handlers<Self> = { [Name in keyof Self]: (...args: never[]) => unknown };
type NoHandlers = Record<never, never>;
export type CallResult<Method extends (...args: never[]) => unknown> = Awaited<ReturnType<Method>>;

/** A method's link to its caller, which it receives as `this`. */
export interface CallContext<Progress = unknown> {
  report(progress: Progress): void;
  /** Aborts when the caller cancels the call or disconnects. */
  readonly signal: AbortSignal;
}

interface CallOptions {
  onProgress?(progress: unknown): void;
  /** Rejects the call with the signal's reason, and aborts the method's `CallContext.signal`. */
  signal?: AbortSignal;
}

/** This side's half of the protocol. */
interface LocalHandlers {
  methods?: object;
  events?: object;
  onClose?(error: Error): void;
}

// Each array or object in a message takes microseconds to clone, so a call is one flat array, and a result of
// undefined, such as that of a file read, is a bare call id.
const [CALL, RESULT, ERROR, PROGRESS, CANCEL, EVENT] = [0, 1, 2, 3, 4, 5] as const;
type Message =
  | number
  | [type: typeof CALL, callId: number, method: string, ...args: unknown[]]
  | [type: typeof RESULT | typeof PROGRESS, callId: number, value: unknown]
  | [type: typeof ERROR, callId: number, error: SerializedError]
  | [type: typeof CANCEL, callId: number]
  | [type: typeof EVENT, event: string, ...args: unknown[]];

interface OutgoingCall {
  resolve(result: never): void;
  reject(error: unknown): void;
  onProgress?: CallOptions['onProgress'];
}

class IncomingCall implements CallContext {
  #controller?: AbortController;

  constructor(readonly report: CallContext['report']) {}

  /** Created on demand: an `AbortController` costs more than most calls do. */
  get controller(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }
}

function invokeHandler(handlers: object = {}, name: string, args: unknown[], context?: CallContext): unknown {
  if (!Object.hasOwn(handlers, name)) throw new Error(`the RPC channel has no handler named "${name}"`);
  return Reflect.apply(Reflect.get(handlers, name), context, args);
}

/** One end of a two-way link. `Methods` and `Events` are those that the peer handles. */
export class RpcChannel<Methods extends Handlers<Methods>, Events extends Handlers<Events> = NoHandlers> {
  private readonly outgoingCalls = new Map<number, OutgoingCall>();
  private readonly incomingCalls = new Map<number, IncomingCall>();
  private lastCallId = 0;
  private closeReason?: Error;

  constructor(
    private readonly transport: Transport,
    private readonly handlers: LocalHandlers = {},
  ) {
    transport.listen(
      (message) => this.handleMessage(message as Message),
      (error) => this.close(error),
    );
  }

  /** Rejects with the method's error, or with code `disconnected` if the channel closes first. */
  call<Name extends keyof Methods & string>(
    method: Name,
    args: Parameters<Methods[Name]>,
    { onProgress, signal }: CallOptions = {},
  ): Promise<CallResult<Methods[Name]>> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    const { promise: result, resolve, reject } = Promise.withResolvers<CallResult<Methods[Name]>>();
    const callId = this.startCall(method, args, { resolve, reject, onProgress });
    if (!signal) return result;
    const cancelCall = () => {
      this.takeOutgoingCall(callId)?.reject(signal.reason);
      this.sendMessage([CANCEL, callId]);
    };
    signal.addEventListener('abort', cancelCall);
    return result.finally(() => signal.removeEventListener('abort', cancelCall));
  }

  /** `call` with callbacks, for a caller that has a promise of its own. Returns the call's id. */
  startCall<Name extends keyof Methods & string>(
    method: Name,
    args: Parameters<Methods[Name]>,
    call: OutgoingCall,
  ): number {
    const callId = ++this.lastCallId;
    try {
      if (this.closeReason) throw this.closeReason;
      this.transport.send([CALL, callId, method, ...args] satisfies Message);
      this.outgoingCalls.set(callId, call);
    } catch (error) {
      call.reject(error);
    }
    return callId;
  }

  /** Sends an event, which has no response. A closed channel drops it. */
  notify<Name extends keyof Events & string>(event: Name, ...args: Parameters<Events[Name]>): void {
    this.sendMessage([EVENT, event, ...args]);
  }

  /** Rejects outgoing calls, aborts incoming ones and ignores later messages. Leaves the transport open. */
  close(reason: Error = new MidfsError('disconnected', 'the RPC channel closed')): void {
    if (this.closeReason) return;
    this.closeReason = reason;
    // First, so that the owner does not react to a rejection by starting another call here.
    this.handlers.onClose?.(reason);
    for (const callId of this.outgoingCalls.keys()) this.takeOutgoingCall(callId)?.reject(reason);
    for (const call of this.incomingCalls.values()) call.controller.abort(reason);
  }

  private sendMessage(message: Message): void {
    if (!this.closeReason) this.transport.send(message);
  }

  private takeOutgoingCall(callId: number): OutgoingCall | undefined {
    const call = this.outgoingCalls.get(callId);
    this.outgoingCalls.delete(callId);
    return call;
  }

  private handleMessage(message: Message): unknown {
    if (this.closeReason) return;
    if (typeof message === 'number') return this.takeOutgoingCall(message)?.resolve(undefined as never);
    switch (message[0]) {
      case CALL:
        return this.handleCall(message[1], message[2], message.slice(3));
      case RESULT:
        return this.takeOutgoingCall(message[1])?.resolve(message[2] as never);
      case ERROR:
        return this.takeOutgoingCall(message[1])?.reject(deserializeError(message[2]));
      case PROGRESS:
        return this.outgoingCalls.get(message[1])?.onProgress?.(message[2]);
      case CANCEL:
        return this.incomingCalls.get(message[1])?.controller.abort();
      case EVENT:
        return invokeHandler(this.handlers.events, message[1], message.slice(2));
    }
  }

  private async handleCall(callId: number, method: string, args: unknown[]): Promise<void> {
    const call = new IncomingCall((progress) => this.sendMessage([PROGRESS, callId, progress]));
    try {
      let result = invokeHandler(this.handlers.methods, method, args, call);
      if (result instanceof Promise) {
        this.incomingCalls.set(callId, call);
        result = await result;
      }
      this.sendMessage(result === undefined ? callId : [RESULT, callId, result]);
    } catch (error) {
      this.sendMessage([ERROR, callId, serializeError(error)]);
    } finally {
      this.incomingCalls.delete(callId);
    }
  }
}
