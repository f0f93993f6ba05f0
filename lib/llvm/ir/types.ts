import type { Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import { Type } from '../../ir/type.js';
import type { Value } from '../../ir/value.js';
import { spellName } from '../syntax/strings.js';

/** `iN`. */
export interface IntegerType extends Type {
  /** Tells it from the other types. */
  readonly kind: 'integer';
  /** Its size in bits, from 1 up. The type has no sign: each instruction says how it reads the bits. */
  readonly width: number;
}

/** `float`, `double` and the like. */
export interface FloatType extends Type {
  /** Tells it from the other types. Every floating-point type has this kind, `double` too. */
  readonly kind: 'float';
  /** Its size in bits. `half` and `bfloat` share one, as do `fp128` and `ppc_fp128`; `text` tells them apart. */
  readonly width: number;
}

/** `ptr`, or a typed pointer of LLVM 14 to 16, which has a `pointee`. */
export interface PointerType extends Type {
  /** Tells it from the other types. */
  readonly kind: 'pointer';
  /** The number in its `addrspace(N)`; 0 if it has none. */
  readonly addressSpace: number;
  /** What a typed pointer points to; undefined for `ptr`. */
  readonly pointee: LlvmType | undefined;
}

/** `[N x T]`. A length beyond 2^53 is exact only in the type's text. */
export interface ArrayType extends Type {
  /** Tells it from the other types. */
  readonly kind: 'array';
  /** The type of each item. */
  readonly element: LlvmType;
  /** How many items it holds, which may be none. */
  readonly length: number;
}

/** `<N x T>` or `<vscale x N x T>`. */
export interface VectorType extends Type {
  /** Tells it from the other types. */
  readonly kind: 'vector';
  /** The type of each lane. */
  readonly element: LlvmType;
  /** How many lanes it has or, if it is scalable, has for each unit of `vscale`. */
  readonly length: number;
  /** Whether its length is multiplied by `vscale`, which is known only when the program runs. */
  readonly scalable: boolean;
}

/** A literal struct, or a named one, which is a type of its own whatever its fields. */
export interface StructType extends Type {
  /** Tells it from the other types. */
  readonly kind: 'struct';
  /** Undefined for an opaque struct. */
  readonly fields: readonly LlvmType[] | undefined;
  /** Whether its fields lie with no padding between them, as `<{ ... }>` says. */
  readonly packed: boolean;
}

/** A function's signature. */
export interface FunctionType extends Type {
  /** Tells it from the other types. */
  readonly kind: 'function';
  /** What a call gives, which may be `void`. */
  readonly returnType: LlvmType;
  /** The types of the arguments that every call passes, in order. */
  readonly parameters: readonly LlvmType[];
  /** Whether a call may pass more arguments after those, as `...` says. */
  readonly variadic: boolean;
}

/** A type with no parts that can be read. `target` stands for target extension types, `x86_mmx` and `x86_amx`. */
export interface SimpleType extends Type {
  /** Which of these types it is. Among those of the kind `target`, `text` tells. */
  readonly kind: 'void' | 'label' | 'metadata' | 'token' | 'target';
}

/** An LLVM type. Narrow it by `kind`. */
export type LlvmType =
  IntegerType | FloatType | PointerType | ArrayType | VectorType | StructType | FunctionType | SimpleType;

/** The type of an LLVM value, with its structure. */
export function typeOf(value: Value): LlvmType {
  return value.type as LlvmType;
}

/** Whether it is one number or one pointer. */
export function isScalar({ kind }: LlvmType): boolean {
  return kind === 'integer' || kind === 'float' || kind === 'pointer';
}

/** Whether it is written with a scalable vector or a target's type, whose size only the machine knows. */
export function namesMachineSize(type: LlvmType): boolean {
  return /vscale|target\(/.test(type.text);
}

/** The element of a vector; any other type itself. */
export function scalarOf(type: LlvmType): LlvmType {
  return type.kind === 'vector' ? type.element : type;
}

/** The type of a struct's field or an array's element; undefined if there is none. */
export function memberOf(type: LlvmType | undefined, index: number): LlvmType | undefined {
  if (type?.kind === 'struct') return type.fields?.[index];
  return type?.kind === 'array' && index < type.length ? type.element : undefined;
}

const MAX_INTEGER_WIDTH = 2 ** 23;

const FLOAT_WIDTHS = { half: 16, bfloat: 16, float: 32, double: 64, x86_fp80: 80, fp128: 128, ppc_fp128: 128 };

type Parts<T extends LlvmType> = Omit<T, keyof Type>;

/** Every kind of type has all of these fields. With one shape, the code that reads types stays monomorphic and fast. */
class AnyType extends Type {
  kind = '';
  width = 0;
  addressSpace = 0;
  pointee: unknown = undefined;
  element: unknown = undefined;
  length: unknown = undefined;
  scalable = false;
  fields: unknown = undefined;
  packed = false;
  returnType: unknown = undefined;
  parameters: unknown = undefined;
  variadic = false;
}

const createTypes = (context: Context): Types => new Types(context);

/** Makes the interned LLVM types of a context. */
export class Types {
  private readonly interned = new Map<string, LlvmType>();

  /** `void`, the return type of a function that returns nothing. */
  readonly void: SimpleType;
  /** `metadata`, the type of an operand that wraps metadata, as debug intrinsics take. */
  readonly metadata: SimpleType;
  /** `token`, the type of values that no phi or select may merge, such as those of exception pads. */
  readonly token: SimpleType;
  /** `i1`, the type of conditions. It is the same object as `integer(1)`. */
  readonly i1: IntegerType;
  /** The same object as `integer(8)`. */
  readonly i8: IntegerType;
  /** The same object as `integer(16)`. */
  readonly i16: IntegerType;
  /** The same object as `integer(32)`. */
  readonly i32: IntegerType;
  /** The same object as `integer(64)`. */
  readonly i64: IntegerType;
  /** IEEE 754's 32-bit type. For those of other sizes, such as `half`, use `named`. */
  readonly float: FloatType;
  /** IEEE 754's 64-bit type. */
  readonly double: FloatType;
  /** The opaque pointer of address space 0. It is the same object as `pointer()`. */
  readonly ptr: PointerType;

  /** @internal */
  constructor(
    /** The context that its types belong to. A type of another context is refused as a part of one of them. */
    readonly context: Context,
  ) {
    const simple = (kind: SimpleType['kind'], text: string = kind): SimpleType =>
      this.intern(text, () => text, { kind });
    const float = (text: keyof typeof FLOAT_WIDTHS): FloatType =>
      this.intern(text, () => text, { kind: 'float', width: FLOAT_WIDTHS[text] });
    this.void = simple('void');
    this.metadata = simple('metadata');
    this.token = simple('token');
    this.i1 = this.integer(1);
    this.i8 = this.integer(8);
    this.i16 = this.integer(16);
    this.i32 = this.integer(32);
    this.i64 = this.integer(64);
    this.float = float('float');
    this.double = float('double');
    this.ptr = this.pointer();
    simple('label');
    for (const text of ['x86_mmx', 'x86_amx']) simple('target', text);
    for (const text of Object.keys(FLOAT_WIDTHS)) float(text as keyof typeof FLOAT_WIDTHS);
  }

  /**
   * The context's one table of types, which is made on first use. Equal types are one object, so compare them with
   * `===`.
   */
  static of(context: Context): Types {
    return context.store(createTypes);
  }

  /** The type that a single word names, such as `half` or `i128`. */
  named(word: string): LlvmType | undefined {
    if (/^i\d+$/.test(word)) return this.integer(Number(word.slice(1)));
    return /^\w+$/.test(word) ? this.interned.get(word) : undefined;
  }

  /** `iN`. It throws an `EditError` unless the width is a whole number from 1 to 2^23. */
  integer(width: number): IntegerType {
    checkCount('the width of an integer', width, 1, MAX_INTEGER_WIDTH);
    return this.intern(`i${width}`, () => `i${width}`, { kind: 'integer', width });
  }

  /** An opaque pointer or, with `pointee`, a typed one. */
  pointer(addressSpace = 0, pointee?: LlvmType): PointerType {
    checkCount('an address space', addressSpace, 0, 2 ** 24 - 1);
    const space = addressSpace === 0 ? '' : ` addrspace(${addressSpace})`;
    const key = pointee ? `${this.keyOf(pointee)}${space}*` : `ptr${space}`;
    return this.intern(key, () => (pointee ? `${pointee}${space}*` : key), { kind: 'pointer', addressSpace, pointee });
  }

  /** `[N x T]`, which may be empty. It throws an `EditError` for an element that is `void` or a function. */
  array(length: number | bigint, element: LlvmType): ArrayType {
    checkCount('the length of an array', Number(length), 0, 2 ** 64);
    this.checkMembers('an array', [element]);
    const parts = { kind: 'array', element, length: Number(length) } as const;
    return this.intern(`[${length}x${this.keyOf(element)}`, () => `[${length} x ${element}]`, parts);
  }

  /**
   * `<N x T>`, or `<vscale x N x T>` if scalable. It throws an `EditError` for a length below 1, or an element that no
   * vector can hold.
   */
  vector(length: number, element: LlvmType, scalable = false): VectorType {
    checkCount('the length of a vector', length, 1, 2 ** 32 - 1);
    if (!element || !(isScalar(element) || element.kind === 'target'))
      throw new EditError('type-mismatch', `a vector cannot hold ${element}`);
    const count = `<${scalable ? 'vscale x ' : ''}${length} x `;
    const parts = { kind: 'vector', element, length, scalable } as const;
    return this.intern(count + this.keyOf(element), () => `${count}${element}>`, parts);
  }

  /** A literal struct, with no padding if it is packed. For one with a name, use the builder's `namedStruct`. */
  struct(fields: readonly LlvmType[], packed = false): StructType {
    this.checkMembers('a struct', fields);
    const key = `${packed ? '<' : ''}{${fields.map((each) => this.keyOf(each)).join()}`;
    const parts = { kind: 'struct', fields: Object.freeze([...fields]), packed } as const;
    return this.intern(key, () => structText(fields, packed), parts);
  }

  /** A signature. A variadic one takes any arguments after its `parameters`. */
  function(returnType: LlvmType, parameters: readonly LlvmType[], variadic = false): FunctionType {
    this.checkMembers('a list of parameters', parameters);
    const dots = variadic ? ['...'] : [];
    const key = `${this.keyOf(returnType)}(${[...parameters.map((each) => this.keyOf(each)), ...dots].join()}`;
    const parts = { kind: 'function', returnType, parameters: Object.freeze([...parameters]), variadic } as const;
    return this.intern(key, () => `${returnType} (${[...parameters, ...dots].join(', ')})`, parts);
  }

  /** @internal A new named struct. A reader gives it its fields when it meets them. */
  identified(name: string | number, fields?: readonly LlvmType[], packed = false): StructType {
    return Object.assign(new AnyType(this.context, `%${spellName(name)}`), { kind: 'struct', fields, packed } as const);
  }

  /** @internal */
  target(text: string): SimpleType {
    return this.intern(text, () => text, { kind: 'target' });
  }

  /** @internal `element`, or a vector of it if `shape` is one. */
  shapedLike(shape: LlvmType, element: LlvmType): LlvmType {
    return shape.kind === 'vector' ? this.vector(shape.length, element, shape.scalable) : element;
  }

  private checkMembers(holder: string, members: readonly LlvmType[]): void {
    const wrong = members.find((each) => each?.kind === 'void' || each?.kind === 'function');
    if (wrong) throw new EditError('type-mismatch', `${holder} cannot hold ${wrong}`);
  }

  private keyOf(type: LlvmType): string {
    if (type?.context !== this.context) throw new EditError('foreign-context', `${type} is not a type of this context`);
    return `#${type.id}`;
  }

  private intern<T extends LlvmType>(key: string, text: () => string, parts: Parts<T>): T {
    let type = this.interned.get(key);
    if (type === undefined) {
      type = Object.assign(new AnyType(this.context, text()), parts) as unknown as T;
      this.interned.set(key, type);
    }
    return type as T;
  }
}

export function structText(fields: readonly LlvmType[], packed: boolean): string {
  const body = fields.length === 0 ? '{}' : `{ ${fields.join(', ')} }`;
  return packed ? `<${body}>` : body;
}

function checkCount(what: string, count: number, least: number, most: number): void {
  if (Number.isInteger(count) && count >= least && count <= most) return;
  throw new EditError('out-of-range', `${what} must be from ${least} to ${most}, not ${count}`);
}
