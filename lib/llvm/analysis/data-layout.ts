import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { MAX_NESTING } from '../../source/decode.js';
import { moduleOf } from '../ir/globals.js';
import { GetElementPtr } from '../ir/instructions.js';
import { integerOf } from '../ir/constants.js';
import { typeOf, type LlvmType } from '../ir/types.js';

/** In bytes. `size` includes the padding up to the next element of an array. */
export interface Layout {
  readonly size: number;
  readonly align: number;
  readonly offsets?: readonly number[];
}

/** What LLVM assumes where a data layout is silent. */
const DEFAULTS = 'p0:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128';

const createLayouts = (): Map<string, DataLayout> => new Map();
const roundUp = (size: number, align: number): number => Math.ceil(size / align) * align;

/** The sizes and alignments of a module's types. */
export class DataLayout {
  /** The numbers after each name, such as `p0` or `i64`. */
  private readonly entries = new Map<string, number[]>();
  private readonly layouts = new Map<LlvmType, Layout | undefined>();

  private constructor(text: string) {
    for (const [name, ...numbers] of `${DEFAULTS}-${text}`.split('-').map((entry) => entry.split(':'))) {
      this.entries.set(
        name.replace(/^p[a-z]*(\d*)$/, (_, space) => `p${space || 0}`),
        numbers.map(Number),
      );
    }
  }

  static of(op: Operation): DataLayout {
    const text = String(moduleOf(op)?.attribute('dataLayout') ?? '');
    const layouts = op.context.store(createLayouts);
    return layouts.get(text) ?? layouts.set(text, new DataLayout(text)).get(text)!;
  }

  /** The width of an offset in an address space; undefined if its pointers are more than a number. */
  indexWidth(addressSpace: number): number | undefined {
    const [width, , , index = width] = this.pointer(addressSpace);
    return index === width && !this.entries.get('ni')?.includes(addressSpace) ? width : undefined;
  }

  /** Undefined for a type whose size is not a known, safe integer. */
  layoutOf(type: LlvmType, depth = 0): Layout | undefined {
    if (!this.layouts.has(type) && depth < MAX_NESTING) {
      const layout = this.compute(type, depth + 1);
      this.layouts.set(type, layout && Number.isSafeInteger(layout.size) ? layout : undefined);
    }
    return this.layouts.get(type);
  }

  /** A scalar `getelementptr` as a constant number of bytes, and indices with the bytes that each step is worth. */
  offsetOf(op: Operation): { bytes: bigint; scaled: [index: Value, scale: bigint][] } | undefined {
    const gep = GetElementPtr.of(op);
    if (gep === undefined || typeOf(op.result).kind !== 'pointer') return undefined;
    const offset = { bytes: 0n, scaled: [] as [Value, bigint][] };
    let type: LlvmType | undefined;
    for (const index of gep.indices) {
      const constant = integerOf(index);
      if (type?.kind === 'struct') {
        const start = this.layoutOf(type)?.offsets?.[Number(constant)];
        if (start === undefined) return undefined;
        offset.bytes += BigInt(start);
        type = type.fields![Number(constant)];
        continue;
      }
      type = type === undefined ? gep.sourceType : type.kind === 'array' ? type.element : undefined;
      const size = type && this.layoutOf(type)?.size;
      if (size === undefined) return undefined;
      if (constant === undefined) offset.scaled.push([index, BigInt(size)]);
      else offset.bytes += constant * BigInt(size);
    }
    return offset;
  }

  private pointer(addressSpace: number): number[] {
    return this.entries.get(`p${addressSpace}`) ?? this.entries.get('p0')!;
  }

  private compute(type: LlvmType, depth: number): Layout | undefined {
    const scalar = (bits: number, alignBits = 2 ** Math.ceil(Math.log2(Math.max(bits, 8)))): Layout => ({
      size: roundUp(bits / 8, alignBits / 8),
      align: alignBits / 8,
    });
    switch (type.kind) {
      case 'integer': {
        const widths = [...this.entries.keys()]
          .flatMap((name) => (/^i\d+$/.test(name) ? Number(name.slice(1)) : []))
          .sort((left, right) => left - right);
        return scalar(
          type.width,
          this.entries.get(`i${widths.find((width) => width >= type.width) ?? widths.at(-1)}`)![0],
        );
      }
      case 'float':
        return scalar(type.width, this.entries.get(`f${type.width}`)?.[0]);
      case 'pointer':
        return scalar(this.pointer(type.addressSpace)[0], this.pointer(type.addressSpace)[1]);
      case 'vector': {
        const { element } = type;
        const bits =
          type.length *
          (element.kind === 'pointer'
            ? this.pointer(element.addressSpace)[0]
            : 'width' in element
              ? element.width
              : NaN);
        return type.scalable || !bits ? undefined : scalar(bits, this.entries.get(`v${bits}`)?.[0]);
      }
      case 'array': {
        const element = this.layoutOf(type.element, depth);
        return element && { size: element.size * type.length, align: element.align };
      }
      case 'struct':
        return type.fields && this.structLayout(type.fields, type.packed, depth);
      default:
        return undefined;
    }
  }

  private structLayout(fields: readonly LlvmType[], packed: boolean, depth: number): Layout | undefined {
    const offsets: number[] = [];
    let [size, align] = [0, 1];
    for (const field of fields) {
      const layout = this.layoutOf(field, depth);
      if (layout === undefined) return undefined;
      align = packed ? 1 : Math.max(align, layout.align);
      offsets.push(packed ? size : roundUp(size, layout.align));
      size = offsets.at(-1)! + layout.size;
    }
    if (!packed) align = Math.max(align, (this.entries.get('a')?.[0] ?? 0) / 8);
    return { size: roundUp(size, align), align, offsets };
  }
}
