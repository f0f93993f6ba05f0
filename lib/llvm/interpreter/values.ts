/* The interpreter's values. */
import { scalarOf, type LlvmType } from '../ir/types.js';
import type { Loan } from './calls-in-progress.js';
import type { Allocation } from './memory.js';

/** A byte offset into an allocation. One without an allocation, such as null, is a bare address. */
export class Pointer {
  constructor(
    readonly object: Allocation | undefined,
    readonly offset: bigint,
    /** The parameters that it was derived from, where their attributes limit its use. */
    readonly loans: readonly Loan[] = [],
  ) {}

  get address(): bigint {
    return BigInt.asUintN(POINTER_WIDTH, (this.object?.address ?? 0n) + this.offset);
  }

  get isOnStack(): boolean {
    return this.object !== undefined && this.object.serial > 0;
  }

  plus(bytes: bigint): Pointer {
    return new Pointer(this.object, BigInt.asIntN(POINTER_WIDTH, this.offset + bytes), this.loans);
  }

  /** Whether `size` bytes from here lie in its allocation. */
  reaches(size: number): boolean {
    return this.object !== undefined && this.offset >= 0n && Number(this.offset) + size <= this.object.cells.length;
  }
}

export const POINTER_WIDTH = 64;
export const NULL = new Pointer(undefined, 0n);

/**
 * A scalar. An integer, or the bits of a float, are read as signed. Where LLVM allows several results, the run of a
 * pass's input keeps them all: `any` stands for every value but poison, and `nan` for every NaN.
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

/** The bits of a scalar, or of one lane of a vector. */
export function widthOf(type: LlvmType): number {
  const scalar = scalarOf(type);
  return scalar.kind === 'integer' || scalar.kind === 'float' ? scalar.width : POINTER_WIDTH;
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
  return type.kind === 'pointer' ? new Pointer(undefined, bits) : BigInt.asIntN(widthOf(type), bits);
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
