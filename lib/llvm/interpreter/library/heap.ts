/* The functions that allocate and free: those of C and C++, and any other that has the attribute `allockind`. */
import type { Operation } from '../../../ir/operation.js';
import type { Call } from '../../ir/call.js';
import { functionAttributesOf } from '../../ir/function-attributes.js';
import { unknownFrom, type Contents } from '../allocation.js';
import { lengthOf } from '../copies.js';
import { undefinedBehaviour, unsupported } from '../halt.js';
import type { Memory } from '../memory.js';
import type { Rule } from '../rule.js';
import { Pointer, type Datum } from '../values.js';

interface Allocator {
  /** Whether it frees its first argument. One that also allocates keeps the contents. */
  readonly frees?: boolean;
  /** The arguments whose product is the size of what it allocates. */
  readonly factors?: readonly number[];
  readonly isZeroed?: boolean;
}

const ALLOCATORS: readonly (readonly [name: RegExp, allocator: Allocator])[] = [
  [/^(malloc|_Zn[wa][mjy].*|\?\?(2|_U)@.*)$/, { factors: [0] }],
  [/^calloc$/, { factors: [0, 1], isZeroed: true }],
  [/^(aligned_alloc|memalign)$/, { factors: [1] }],
  [/^reallocf?$/, { frees: true, factors: [1] }],
  [/^(free|_Zd[la]Pv.*|\?\?(3|_V)@.*)$/, { frees: true }],
];

/** A program may ask for more than the usual alignment, so each allocation has as much as it is likely to. */
const HEAP_ALIGN = 64;

/** Of memory outside the module, whose size nobody knows, `realloc` keeps this many bytes. The rest are unknown. */
const MOVED_BYTES = 256;

function allocatorOf(name: string, attributes: readonly string[]): Allocator | undefined {
  const known = ALLOCATORS.find(([pattern]) => pattern.test(name))?.[1];
  const kind = attributes.find((each) => each.startsWith('allockind('));
  if (known !== undefined || kind === undefined) return known;
  const factors = attributes
    .find((each) => each.startsWith('allocsize('))
    ?.match(/\d+/g)
    ?.map(Number);
  return { frees: /free|realloc/.test(kind), factors, isZeroed: kind.includes('zeroed') };
}

export function isAllocator(name: string, attributes: readonly string[]): boolean {
  return allocatorOf(name, attributes) !== undefined;
}

export function heapRule({ op, type, calledFunction }: Call, name: string): Rule | undefined {
  const allocator = allocatorOf(name, calledFunction ? functionAttributesOf(calledFunction.op) : []);
  if (allocator === undefined) return undefined;
  const { frees, factors, isZeroed } = allocator;
  const fits =
    type.returnType.kind === (factors ? 'pointer' : 'void') &&
    (!frees || type.parameters[0]?.kind === 'pointer') &&
    (factors ?? []).every((index) => type.parameters[index]?.kind === 'integer');
  if (!fits) return undefined;
  return (args, memory) => {
    const size = factors?.reduce((product, index) => product * lengthOf(op, args[index], memory), 1);
    const result =
      size === undefined ? undefined : allocate(op, size, isZeroed ? () => 0 : memory.freshContents, memory);
    if (frees) release(op, args[0], result, memory);
    return result;
  };
}

function allocate(op: Operation, size: number, contents: Contents, memory: Memory): Pointer {
  if (!Number.isFinite(size)) unsupported(op, 'room for so large an allocation');
  return Pointer.to(memory.allocateOnHeap(op, size, HEAP_ALIGN, contents));
}

/** Frees an allocation. If it has a `successor`, that gets its contents. */
function release(op: Operation, old: Datum, successor: Pointer | undefined, memory: Memory): void {
  if (old instanceof Pointer && old.address === 0n) return;
  const isOutside = old instanceof Pointer && old.object?.kind === 'outside';
  const isOwn =
    old instanceof Pointer && old.object?.kind === 'heap' && old.offset === 0 && old.object.state === 'live';
  if (!isOutside && !isOwn) undefinedBehaviour(op, 'it frees what was not allocated');
  const object = old.object!;
  if (successor !== undefined) {
    const size = Math.min(successor.object!.size, isOwn ? object.size : MOVED_BYTES, object.size - old.offset);
    memory.spendOnBytes(op, size);
    if (isOutside)
      successor.object!.contents = unknownFrom(memory.unknowns!.placeFor('what realloc moved', old.offset));
    successor.object!.write(0, object.read(old.offset, size), true);
  }
  if (isOwn) object.state = 'freed';
  else memory.freeOutside(old);
}
