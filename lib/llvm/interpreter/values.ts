/* The interpreter's values. */
import type { DataLayout } from '../analysis/data-layout.js';
import { scalarOf, type LlvmType } from '../ir/types.js';
import type { Allocation } from './allocation.js';
import type { Loan } from './calls-in-progress.js';

const NO_LOANS: readonly Loan[] = [];

/** An address, and the allocation that it may be used for. One without an allocation, such as null, is a bare address. */
export class Pointer {
  constructor(
    readonly object: Allocation | undefined,
    /** It is never negative. */
    readonly address: bigint,
    /** The parameters that it was derived from, where their attributes limit its use. Arithmetic may have hidden them. */
    readonly loans: readonly Loan[] | 'unknown' = NO_LOANS,
  ) {}

  static to(object: Allocation, offset = 0): Pointer {
    return new Pointer(object, BigInt(object.base + offset));
  }

  get offset(): number {
    return Number(this.address) - (this.object?.base ?? 0);
  }

  /** Whether its address is the compiler's to choose. */
  get isPrivate(): boolean {
    return this.object?.isPrivate === true;
  }

  movedTo(address: bigint): Pointer {
    return new Pointer(this.object, address, this.loans);
  }

  plus(bytes: number): Pointer {
    return bytes === 0 ? this : this.movedTo(this.address + BigInt(bytes));
  }

  /** Whether `size` bytes from here lie in its allocation. */
  reaches(size: number): boolean {
    const { object, offset } = this;
    return object !== undefined && offset >= 0 && offset + size <= object.size;
  }
}

const USUAL_POINTER_WIDTH = 64;
export const NULL = new Pointer(undefined, 0n);

/**
 * A scalar. An integer, or the bits of a float, are read as signed. Where LLVM allows several results, the run of a
 * pass's input keeps them all: `any` stands for every value but poison, and `nan` for every NaN. An integer that was made
 * from a pointer stays that pointer for as long as it is only moved about, or has a number added.
 */
export type Lane = bigint | Pointer | 'poison' | 'any' | 'nan';

/** A scalar, or the members of a vector, an array or a struct. */
export type Datum = Lane | readonly Datum[];

/** What a run does where LLVM allows several results. */
export interface Choices {
  /** Whether it keeps all of them, as `any` or `nan`. Otherwise it picks one. */
  readonly keepsAll: boolean;
  /** What `undef` and fresh memory hold. */
  readonly undef: 'poison' | bigint;
  /** What `freeze` makes of poison. Without it, the run stops there. */
  readonly frozen: 'any' | bigint | undefined;
  /** Whether a zero that is computed under `nsz` gets the other sign. */
  readonly flipsZeros: boolean;
}

/** The bits of a scalar, or of one lane of a vector. Only a layout can tell those of a pointer. */
export function widthOf(type: LlvmType, layout?: DataLayout): number {
  const scalar = scalarOf(type);
  if (scalar.kind === 'integer' || scalar.kind === 'float') return scalar.width;
  const size = layout?.layoutOf(scalar)?.size;
  return size === undefined ? USUAL_POINTER_WIDTH : 8 * size;
}

/** The types of the members of a vector, an array or a struct; undefined for a scalar. */
export function memberTypes(type: LlvmType): readonly LlvmType[] | undefined {
  if (type.kind === 'vector' || type.kind === 'array') return new Array<LlvmType>(type.length).fill(type.element);
  return type.kind === 'struct' ? type.fields : undefined;
}

/** A value of `type`, with each scalar in it made by `make`. */
export function build(type: LlvmType, make: (scalar: LlvmType) => Lane): Datum {
  return memberTypes(type)?.map((member) => build(member, make)) ?? make(type);
}

/** The scalar that has the low bits of `bits`. */
export function laneOf(type: LlvmType, bits: Lane): Lane {
  if (typeof bits !== 'bigint') return bits;
  return type.kind === 'pointer'
    ? new Pointer(undefined, BigInt.asUintN(USUAL_POINTER_WIDTH, bits))
    : BigInt.asIntN(widthOf(type), bits);
}

/** A copy of `datum`, with each scalar in it replaced. */
export function mapLanes(type: LlvmType, datum: Datum, replace: (lane: Lane, scalar: LlvmType) => Lane): Datum {
  if (!Array.isArray(datum)) return replace(datum as Lane, type);
  return memberTypes(type)!.map((member, index) => mapLanes(member, datum[index], replace));
}

export function lanesIn(datum: Datum): Lane[] {
  return Array.isArray(datum) ? datum.flatMap(lanesIn) : [datum as Lane];
}

/** Applies `compute` to each lane if the result is a vector. An operand that is a scalar goes to every lane. */
export function lanewise(type: LlvmType, operands: readonly Datum[], compute: (lanes: readonly Lane[]) => Lane): Datum {
  if (type.kind !== 'vector') return compute(operands as Lane[]);
  const result: Lane[] = [];
  for (let index = 0; index < type.length; index++)
    result.push(compute(operands.map((each) => (Array.isArray(each) ? each[index] : each))));
  return result;
}

/** The result of an operation of which some operand is not one known value; undefined if all are. */
export function unknownResult(lanes: readonly Lane[], mayGivePoison = false): 'poison' | 'any' | undefined {
  if (lanes.includes('poison')) return 'poison';
  if (!lanes.includes('any')) return undefined;
  return mayGivePoison ? 'poison' : 'any';
}
