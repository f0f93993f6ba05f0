import type { Value } from '../../ir/value.js';
import { WRITE } from './calls-in-progress.js';
import type { Head, Variable } from './code.js';
import { unsupported } from './halt.js';
import { familyOf } from './library/library.js';
import type { Machine } from './machine.js';
import type { Terms } from './signatures.js';
import { build, laneOf, type Datum } from './values.js';
import type { OutsideCall, World } from './world.js';

/** A world in which nothing has run before. Functions without a body, or a rule, touch no memory and return zero. */
export class QuietWorld implements World {
  readonly unknowns = undefined;
  /** The calls of such functions that may write memory. */
  readonly calls: OutsideCall[] = [];

  isPrivate(): boolean {
    return false;
  }

  initializerOf({ initializer }: Variable): Value | undefined {
    return initializer;
  }

  provides(callee: Head): boolean {
    return !callee.isDefined;
  }

  headsOf(callee: Head): Terms[] {
    return [callee.terms];
  }

  call(call: OutsideCall, { memory }: Machine): Datum | undefined {
    const { site, callee, signature } = call;
    const { returnType } = site.terms.type;
    if (site.model) return site.model(call.arguments, memory);
    if (callee === undefined) unsupported(site.op, 'inline assembly');
    if (familyOf(callee.name) !== undefined) unsupported(site.op, `the function ${callee.name}`);
    if (returnType.kind === 'pointer') unsupported(site.op, 'pointers from functions without a body');
    if (signature.neverReturns) unsupported(site.op, 'calls that do not return');
    const { effects } = signature;
    if ((effects.arguments | effects.hidden | effects.other) & WRITE) this.calls.push(call);
    return returnType.kind === 'void' ? undefined : build(returnType, (scalar) => laneOf(scalar, 0n));
  }

  accessVolatile(): void {}
}
