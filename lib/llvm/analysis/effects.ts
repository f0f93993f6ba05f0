/* What an instruction may do, beyond its traits. Each answer errs towards "it may". */
import type { Operation } from '../../ir/operation.js';
import { words } from '../../ir/text/words.js';
import { Argument, type Value } from '../../ir/value.js';
import { Call } from '../ir/call.js';
import { integerOf, LlvmConstant } from '../ir/constants.js';
import { isUnordered } from '../ir/dialect.js';
import { includesAttribute } from '../ir/function-attributes.js';
import { LlvmFunction } from '../ir/globals.js';
import type { MemoryAccess } from '../ir/instructions.js';
import { DIVISIONS, FLOAT_BINARY } from '../ir/opcodes.js';
import { DataLayout } from './data-layout.js';

/** How many `getelementptr`s are followed back from a pointer. */
const MAX_FOLLOWED = 8;
const FLOAT_ARITHMETIC = new Set([...FLOAT_BINARY, ...words('fcmp fptrunc fpext fptoui fptosi uitofp sitofp')]);

/** Whether its traits say that nothing but its result can be noticed. */
export function hasNoEffect(op: Operation): boolean {
  const { pure, removable, debug } = op.traits;
  return Boolean(pure || removable || debug);
}

export function isLifetimeMarker(op: Operation): boolean {
  return op.name === 'call' && Call.of(op)!.calleeName?.startsWith('llvm.lifetime.') === true;
}

/** With typed pointers, a lifetime marker takes a cast of its slot. */
export function isCastForMarkers(op: Operation): boolean {
  return op.name === 'bitcast' && op.result.users.every(isLifetimeMarker);
}

/** Whether what it does may depend on memory. Volatile and ordered accesses count, and so does leaving the function. */
export function mayReadMemory(op: Operation): boolean {
  const call = Call.of(op);
  if (call) return !op.traits.debug && call.memoryEffect !== 'none';
  if (op.name === 'store') return !isUnordered(op);
  return op.name === 'load' || mayWriteMemory(op);
}

/** Whether it may change memory. Volatile and ordered accesses count, and so does leaving the function. */
export function mayWriteMemory(op: Operation): boolean {
  const call = Call.of(op);
  if (call) return !op.traits.debug && call.memoryEffect === 'write';
  return !(hasNoEffect(op) || op.name === 'br' || op.name === 'switch');
}

/** Whether control surely goes on to the next instruction, unless the program's behaviour is undefined. */
export function alwaysContinues(op: Operation): boolean {
  return hasNoEffect(op) || isLifetimeMarker(op) || (op.name === 'store' && isUnordered(op));
}

/** Up to LLVM 14, a constant expression can divide, and so trap where it is used. */
export function mayTrap(value: Value): boolean {
  return value instanceof LlvmConstant && (DIVISIONS.has(value.opcode!) || value.elements.some(mayTrap));
}

/** Whether it is floating-point arithmetic in a function that may change the rounding mode, or read the status flags. */
export function isStrictFloat(op: Operation): boolean {
  return FLOAT_ARITHMETIC.has(op.name) && LlvmFunction.of(op.parent)?.hasAttribute('strictfp') === true;
}

/**
 * Whether it can run where it would not have, with poison as the worst that comes of it. A pass that moves it still has
 * to go through `promises`.
 */
export function isSpeculatable(op: Operation): boolean {
  if (op.name === 'call' || !op.traits.pure || op.operands.some(mayTrap) || isStrictFloat(op)) return false;
  if (!DIVISIONS.has(op.name)) return true;
  const divisor = integerOf(op.operand(1));
  return divisor !== undefined && divisor !== 0n && divisor !== -1n;
}

/** An address, as a constant number of bytes from a pointer. */
export interface Address {
  /** The pointer that is left once the constant offsets have been taken off. */
  readonly base: Value;
  /** How far the address lies after `base`. It is negative if it lies before. */
  readonly bytes: bigint;
}

/**
 * Where a load or a store starts. It looks through `inbounds getelementptr` instructions with constant indices, whose
 * sums cannot wrap, so two addresses with the same base are exactly as far apart as their `bytes`.
 */
export function addressOf(access: MemoryAccess): Address {
  const { op, pointer } = access;
  const layout = DataLayout.of(op);
  let base = pointer;
  let bytes = 0n;
  for (let count = 0; count < MAX_FOLLOWED && base.definition?.attribute('inbounds'); count++) {
    const offset = layout.offsetOf(base.definition);
    if (offset === undefined || offset.scaled.length > 0) break;
    base = base.definition.operand(0);
    bytes += offset.bytes;
  }
  return { base, bytes };
}

/** The pointer that another was computed from, as far back as `getelementptr`s are followed. */
function originOf(pointer: Value): Value {
  let origin = pointer;
  for (let count = 0; count < MAX_FOLLOWED && origin.definition?.name === 'getelementptr'; count++)
    origin = origin.definition.operand(0);
  return origin;
}

/** The alloca or global variable that a pointer points into, if that is plain to see. */
export function underlyingObject(pointer: Value): Operation | undefined {
  const op = originOf(pointer).definition;
  return op?.name === 'alloca' || op?.name === 'global' ? op : undefined;
}

/** Whether `own` goes through a stack slot or a `noalias` parameter, and `other` plainly goes through something else. */
function excludes(own: MemoryAccess, other: MemoryAccess): boolean {
  const origin = originOf(own.pointer);
  const otherOrigin = originOf(other.pointer);
  // Any other pointer, such as one that was loaded, may be a copy of this one.
  const isIndependent = otherOrigin.kind === 'argument' || underlyingObject(otherOrigin) !== undefined;
  if (origin === otherOrigin || !isIndependent || own.op.parent !== other.op.parent) return false;
  // The same cannot be said of a global variable: two can turn out to be one when they are linked.
  if (origin.definition?.name === 'alloca') return true;
  // `noalias` speaks only of memory that is written.
  if (!(origin instanceof Argument) || !(own.isStore || other.isStore)) return false;
  return includesAttribute(origin.attribute('attributes'), 'noalias');
}

/**
 * Whether two accesses may touch the same byte. It takes an SSA value that both use to be the same for both, so it says
 * nothing of accesses in different rounds of a loop. Nor does it say whether volatile or atomic ones may be reordered.
 */
export function mayOverlap(first: MemoryAccess, second: MemoryAccess): boolean {
  if (excludes(first, second) || excludes(second, first)) return false;
  const a = addressOf(first);
  const b = addressOf(second);
  if (a.base !== b.base) return true;
  const layout = DataLayout.of(first.op);
  const aSize = layout.layoutOf(first.type)?.size;
  const bSize = layout.layoutOf(second.type)?.size;
  if (aSize === undefined || bSize === undefined) return true;
  return a.bytes < b.bytes + BigInt(bSize) && b.bytes < a.bytes + BigInt(aSize);
}
