/* The ways in which a run stops early. */
import type { Operation } from '../../ir/operation.js';

/** It is thrown to end a run. Most runs of some programs end so, which is why it is no `Error` with a stack. */
export class Halt {
  constructor(
    /** `exit` is for a call that does not come back. */
    readonly kind: 'undefined-behaviour' | 'step-limit' | 'unsupported' | 'exit',
    readonly op: Operation,
    readonly what: string,
  ) {}

  get reason(): string {
    return `${this.op}: ${this.what}`;
  }
}

export function undefinedBehaviour(op: Operation, what: string): never {
  throw new Halt('undefined-behaviour', op, what);
}

/** `what` is a noun, since reports list these as what the interpreter lacked. */
export function unsupported(op: Operation, what: string): never {
  throw new Halt('unsupported', op, what);
}
