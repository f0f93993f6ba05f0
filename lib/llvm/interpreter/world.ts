/* All that lies outside a module: the functions that it only declares, and whatever ran before it was called. */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { LlvmType } from '../ir/types.js';
import type { Byte } from './allocation.js';
import type { Head, Member, Variable } from './code.js';
import type { Machine } from './machine.js';
import type { Signature, Terms } from './signatures.js';
import type { Site } from './sites.js';
import type { Unknowns } from './sources.js';
import type { Datum, Pointer } from './values.js';

export interface OutsideCall {
  readonly site: Site;
  /** Undefined for inline assembly, and for an address that is not of the module. */
  readonly callee: Head | undefined;
  /** What messages call the callee. */
  readonly name: string;
  readonly signature: Signature;
  readonly arguments: readonly Datum[];
}

export interface VolatileEvent {
  readonly op: Operation;
  readonly name: string;
  readonly type: LlvmType;
  readonly pointer: Pointer;
  /** What it leaves there. */
  readonly bytes: readonly Byte[];
}

export interface World {
  /** Without them, there is no memory outside the module. */
  readonly unknowns: Unknowns | undefined;
  /** Whether the address of a global is the compiler's to choose. */
  isPrivate(member: Member): boolean;
  /** What a variable holds when the run starts. Undefined if that is unknown. */
  initializerOf(variable: Variable): Value | undefined;
  /** Whether calls of this function leave the module. */
  provides(callee: Head): boolean;
  /** The heads that a function which it provides keeps to. */
  headsOf(callee: Head): readonly Terms[];
  /** It may set the machine's `source`, or start it unwinding. */
  call(call: OutsideCall, machine: Machine): Datum | undefined;
  accessVolatile(event: VolatileEvent, machine: Machine): void;
}
