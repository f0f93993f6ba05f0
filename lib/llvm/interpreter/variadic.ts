/*
 * The further arguments of a variadic function. Each target's `va_list` can say that all of them are on the stack, one
 * after another, so that is where the interpreter puts them.
 */
import type { Operation } from '../../ir/operation.js';
import type { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import { moduleOf } from '../ir/globals.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { alignUp } from './addresses.js';
import type { Cell } from './allocation.js';
import { codecOf, layoutOf, scalarCodec, type Codec } from './codecs.js';
import { unsupported } from './halt.js';
import type { Machine } from './machine.js';
import type { Rule } from './rule.js';
import type { Site } from './sites.js';
import { Pointer, type Datum } from './values.js';

interface ListShape {
  /** The bytes before and after the pointer to the next argument. */
  readonly before: readonly Cell[];
  readonly after: readonly Cell[];
}

const zeros = (count: number): Cell[] => new Array<Cell>(count).fill(0);

/** On x86-64, the offsets 48 and 304 say that both kinds of register are used up. On AArch64, zeros say so. */
const SHAPES: readonly (readonly [triple: RegExp, shape: ListShape | undefined])[] = [
  [/^x86_64(?!.*(windows|uefi))/, { before: [48, 0, 0, 0, 48, 1, 0, 0], after: zeros(8) }],
  [/^(aarch64|arm64)(?!.*(apple|windows))/, { before: [], after: zeros(24) }],
  [/^(s390|powerpc-|hexagon|xtensa)/, undefined],
  [/^/, { before: [], after: [] }],
];

const MAX_ALIGN = 16;

function shapeFor(op: Operation): ListShape {
  const module = moduleOf(op);
  const triple = (module && attributeOf(module, 'triple')) ?? '';
  return SHAPES.find(([pattern]) => pattern.test(triple))![1] ?? unsupported(op, "this target's va_list");
}

function pointerCodec(layout: DataLayout): Codec {
  return scalarCodec({ kind: 'pointer', width: layout.indexWidth(0) ?? 64 });
}

/** The alignment of an argument, and the room that it takes. */
function slotOf(op: Operation, layout: DataLayout, type: LlvmType): { align: number; size: number } {
  const word = pointerCodec(layout).size;
  const { align, size } = layoutOf(op, layout, type);
  return { align: Math.max(align, word), size: alignUp(size, word) };
}

/** The arguments as the callee's body takes them: a variadic one has a pointer in place of the further ones. */
export function packFurtherArguments(site: Site, args: readonly Datum[], { memory, code }: Machine): readonly Datum[] {
  const { op, terms, argumentTypes } = site;
  const { parameters, variadic } = terms.type;
  if (!variadic) return args;
  if (terms.ofParameters.slice(parameters.length).some((each) => each?.includes('byval')))
    unsupported(op, 'a struct as a further argument');
  let end = 0;
  const further = argumentTypes.slice(parameters.length).map((type, index) => {
    const { align, size } = slotOf(op, code.layout, type);
    const start = alignUp(end, align);
    end = start + size;
    return { start, cells: codecOf(op, code.layout, type).encode(args[parameters.length + index], memory) };
  });
  const area = memory.allocateSlot(op, end, MAX_ALIGN);
  for (const { start, cells } of further) area.write(start, cells, true);
  return [...args.slice(0, parameters.length), Pointer.to(area)];
}

/** Its second operand is the pointer to the further arguments. */
export function startRule(op: Operation, layout: DataLayout): Rule {
  const { before, after } = shapeFor(op);
  const codec = pointerCodec(layout);
  return ([list, area], memory) => void memory.write(op, list, [...before, ...codec.encode(area, memory), ...after], 1);
}

export function copyRule(op: Operation, layout: DataLayout): Rule {
  const { before, after } = shapeFor(op);
  const size = before.length + pointerCodec(layout).size + after.length;
  return ([target, source], memory) => void memory.write(op, target, memory.read(op, source, size, 1), 1);
}

/** The instruction `va_arg`. */
export function nextRule(op: Operation, layout: DataLayout): Rule {
  const { before } = shapeFor(op);
  const pointers = pointerCodec(layout);
  const codec = codecOf(op, layout, typeOf(op.result));
  const { align, size } = slotOf(op, layout, typeOf(op.result));
  return ([list], memory) => {
    const field = list instanceof Pointer ? list.plus(before.length) : list;
    const cursor = pointers.decode(memory.read(op, field, pointers.size, 1), 0, memory);
    const next = cursor instanceof Pointer ? cursor.movedTo(BigInt(alignUp(Number(cursor.address), align))) : cursor;
    const datum = codec.decode(memory.read(op, next, codec.size, 1), 0, memory);
    memory.write(op, field, pointers.encode((next as Pointer).plus(size), memory), 1);
    return datum;
  };
}
