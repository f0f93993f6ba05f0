import type { Operation } from '../../ir/operation.js';
import { MAX_NESTING } from '../../ir/text/decode.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { integerOf } from '../ir/constants.js';
import { moduleOf } from '../ir/globals.js';
import { GetElementPtr } from '../ir/instructions.js';
import { typeOf, type LlvmType, type StructType, type VectorType } from '../ir/types.js';
import { LayoutString } from '../syntax/layout-string.js';

/** How a type lies in memory, in bytes. */
export interface TypeLayout {
  /** The distance from one element of an array to the next, so it includes padding. */
  readonly size: number;
  /** The alignment that the ABI demands. */
  readonly align: number;
  /** Where each field of a struct starts. */
  readonly offsets?: readonly number[];
}

/** What a `getelementptr` adds to its pointer. The sum is exact here, and wraps at the index width in the program. */
export interface Offset {
  /** The part that is constant. */
  readonly bytes: bigint;
  /** The other indices, each with the bytes that one unit of it is worth. */
  readonly scaled: readonly [index: Value, scale: bigint][];
}

const createLayouts = (): Map<string | undefined, DataLayout> => new Map();

/**
 * The sizes and alignments of a module's types. Nothing is guessed: a module that leaves its layout to its target
 * triple, or whose layout has a part that is not understood, answers every question with `undefined` or `false`.
 */
export class DataLayout {
  private readonly layouts = new Map<LlvmType, TypeLayout | undefined>();

  private constructor(private readonly rules: LayoutString | undefined) {}

  /**
   * The layout of the module that holds `op`. With neither a layout nor a triple, that is LLVM's default one. For an
   * operation that is in no module, nothing is known.
   */
  static of(op: Operation): DataLayout {
    const text = layoutTextOf(moduleOf(op));
    const layouts = op.context.store(createLayouts);
    if (!layouts.has(text)) {
      const rules = text === undefined ? undefined : new LayoutString(text);
      layouts.set(text, new DataLayout(rules?.understood ? rules : undefined));
    }
    return layouts.get(text)!;
  }

  /** @internal The address space of allocas. */
  get stackSpace(): number | undefined {
    return this.rules?.spaces.get('A');
  }

  /** The bits in which `getelementptr` computes an offset in an address space. */
  indexWidth(addressSpace: number): number | undefined {
    return this.rules?.pointer(addressSpace).indexWidth;
  }

  /**
   * Whether the pointers of an address space are known to be plain numbers of the index width. Only then may a pass add
   * a `ptrtoint` or an `inttoptr` for them.
   */
  isIntegral(addressSpace: number): boolean {
    const pointer = this.rules?.pointer(addressSpace);
    return pointer !== undefined && pointer.integral && pointer.indexWidth === pointer.width;
  }

  /** The size, alignment and field offsets of a type. Undefined for one whose size is not a known, safe integer. */
  layoutOf(type: LlvmType): TypeLayout | undefined {
    return this.layoutAt(type, 0);
  }

  /** Undefined unless `op` is a `getelementptr` that gives one pointer and indexes types of known layout. */
  offsetOf(op: Operation): Offset | undefined {
    const gep = GetElementPtr.of(op);
    if (gep === undefined || typeOf(op.result).kind !== 'pointer') return undefined;
    let bytes = 0n;
    const scaled: [Value, bigint][] = [];
    // The first index leads into an endless array of the source type.
    let type: LlvmType | undefined;
    for (const index of gep.indices) {
      const constant = integerOf(index);
      if (type?.kind === 'struct') {
        const start = this.layoutOf(type)?.offsets![Number(constant)];
        if (start === undefined) return undefined;
        bytes += BigInt(start);
        type = type.fields![Number(constant)];
        continue;
      }
      if (type !== undefined && type.kind !== 'array') return undefined;
      type = type?.element ?? gep.sourceType;
      const size = this.layoutOf(type)?.size;
      if (size === undefined) return undefined;
      if (constant === undefined) scaled.push([index, BigInt(size)]);
      else bytes += constant * BigInt(size);
    }
    return { bytes, scaled };
  }

  private layoutAt(type: LlvmType, depth: number): TypeLayout | undefined {
    if (this.rules !== undefined && !this.layouts.has(type) && depth < MAX_NESTING) {
      const layout = computeLayout(type, this.rules, (member) => this.layoutAt(member, depth + 1));
      this.layouts.set(type, Number.isSafeInteger(layout?.size) ? layout : undefined);
    }
    return this.layouts.get(type);
  }
}

/** Undefined without a module, and where LLVM would take the layout from its table of targets. */
function layoutTextOf(module: Operation | undefined): string | undefined {
  if (module === undefined) return undefined;
  const text = attributeOf(module, 'dataLayout') ?? '';
  return text === '' && module.attribute('triple') ? undefined : text;
}

type LayoutOfMember = (member: LlvmType) => TypeLayout | undefined;

function computeLayout(type: LlvmType, rules: LayoutString, layoutOf: LayoutOfMember): TypeLayout | undefined {
  switch (type.kind) {
    case 'integer':
      return scalarLayout(type.width, integerAlign(type.width, rules));
    case 'float':
      return scalarLayout(type.width, rules.alignments.f.get(type.width));
    case 'pointer': {
      const { width, align } = rules.pointer(type.addressSpace);
      return scalarLayout(width, align);
    }
    case 'vector':
      return vectorLayout(type, rules, layoutOf);
    case 'array': {
      const element = layoutOf(type.element);
      return element && { size: element.size * type.length, align: element.align };
    }
    case 'struct':
      return structLayout(type, rules, layoutOf);
    default:
      return undefined;
  }
}

/** Without a rule, a value is aligned to the least power of two bytes that holds it. */
function scalarLayout(bits: number, alignBits = 2 ** Math.ceil(Math.log2(Math.max(bits, 8)))): TypeLayout {
  return { size: roundUp(bits, alignBits) / 8, align: alignBits / 8 };
}

/** An integer without a rule follows the next wider one that has one, or else the widest. */
function integerAlign(width: number, { alignments }: LayoutString): number {
  const widths = [...alignments.i.keys()].sort((left, right) => left - right);
  return alignments.i.get(widths.find((each) => each >= width) ?? widths.at(-1)!)!;
}

function vectorLayout(type: VectorType, rules: LayoutString, layoutOf: LayoutOfMember): TypeLayout | undefined {
  const { element } = type;
  const elementLayout = layoutOf(element);
  if (type.scalable || elementLayout === undefined) return undefined;
  const { width } = element.kind === 'pointer' ? rules.pointer(element.addressSpace) : (element as { width: number });
  const bits = type.length * width;
  const fallback = rules.alignsVectorsByElement ? elementLayout.align * 8 : undefined;
  return scalarLayout(bits, rules.alignments.v.get(bits) ?? fallback);
}

function structLayout(type: StructType, rules: LayoutString, layoutOf: LayoutOfMember): TypeLayout | undefined {
  if (type.fields === undefined) return undefined;
  const offsets: number[] = [];
  let end = 0;
  let align = type.packed ? 1 : Math.max(1, rules.structAlign / 8);
  for (const field of type.fields) {
    const layout = layoutOf(field);
    if (layout === undefined) return undefined;
    const fieldAlign = type.packed ? 1 : layout.align;
    const start = roundUp(end, fieldAlign);
    offsets.push(start);
    end = start + layout.size;
    align = Math.max(align, fieldAlign);
  }
  return { size: roundUp(end, align), align, offsets };
}

function roundUp(size: number, align: number): number {
  return Math.ceil(size / align) * align;
}
