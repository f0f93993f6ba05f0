import type { Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import type { Block } from '../../ir/block.js';
import { describe } from '../../ir/checks.js';
import type { Type } from '../../ir/type.js';
import { Constant, Value } from '../../ir/value.js';
import { spellName } from '../syntax/strings.js';
import { MetadataNode } from './metadata.js';
import { typeOf, Types, type IntegerType, type LlvmType } from './types.js';
import { WeakTable } from './weak-table.js';

/** How a constant is written. `alias` is `dso_local_equivalent` or `no_cfi`; `metadata` is any metadata operand. */
export type ConstantForm =
  | 'integer'
  | 'float'
  | 'null'
  | 'none'
  | 'undef'
  | 'poison'
  | 'zeroinitializer'
  | 'string'
  | 'asm'
  | 'aggregate'
  | 'splat'
  | 'expression'
  | 'blockaddress'
  | 'alias'
  | 'metadata';

/** @internal Source text, or something that the printer has to name. */
export type ConstantPart = string | Value | Block | MetadataNode;

const NO_REFERENCES: readonly never[] = Object.freeze([]);

/** An interned LLVM constant, inline assembly, or a metadata operand. Compare them with `===`. */
export class LlvmConstant extends Constant {
  /** The globals, blocks and local values that it names at any depth, each once. Its user counts as a user of these. */
  readonly references: readonly (Value | Block)[];
  /** @internal */
  readonly id: number;
  /** @internal */
  _token: object | undefined = undefined;

  /** @internal */
  constructor(
    type: Type,
    /**
     * How it is written. Two spellings of one value, such as `zeroinitializer` and a list of zeros, are two constants.
     */
    readonly form: ConstantForm,
    /** @internal */
    readonly _parts: readonly ConstantPart[],
    /** The value of an integer, read as signed; so `true` is -1. */
    readonly integer?: bigint,
  ) {
    super(type);
    this.id = type.context.nextId();
    this.references = _parts.length === 1 && typeof _parts[0] === 'string' ? NO_REFERENCES : referencesIn(_parts);
  }

  /** @internal Its source text up to the first value, block or node that it names. */
  get opening(): string {
    const [first] = this._parts;
    return typeof first === 'string' ? first : '';
  }

  /** @internal What an expression computes, such as `getelementptr`; undefined for any other constant. */
  get opcode(): string | undefined {
    return this.form === 'expression' ? this.opening.split(' ', 1)[0] : undefined;
  }

  /** The constant that `value` is, if it is one. */
  static of(value: Value | undefined): LlvmConstant | undefined {
    return value instanceof LlvmConstant ? value : undefined;
  }

  /** The value of an integer, read as unsigned. */
  get unsigned(): bigint | undefined {
    return this.integer && BigInt.asUintN((this.type as IntegerType).width, this.integer);
  }

  /** The value of a `float` or a `double`. */
  get float(): number | undefined {
    if (this.form !== 'float' || (this.type.text !== 'float' && this.type.text !== 'double')) return undefined;
    const text = this._parts[0] as string;
    return /^0x[\da-f]+$/i.test(text) ? new Float64Array(BigUint64Array.of(BigInt(text)).buffer)[0] : Number(text);
  }

  /** The values directly inside it: an aggregate's members, an expression's operands, or what metadata wraps. */
  get elements(): Value[] {
    return this._parts.filter((part) => part instanceof Value);
  }

  /** @internal */
  get _isDebug(): boolean {
    return this.form === 'metadata';
  }

  /** @internal */
  _substitute(replace: (reference: Value | Block) => Value | Block): LlvmConstant {
    return this.rebuild((part) => {
      if (part instanceof LlvmConstant) return part.references.length > 0 ? part._substitute(replace) : part;
      const replacement = replace(part);
      if (this._isDebug || replacement === part || replacement.kind === 'block') return replacement;
      // A clone hands out a result before it has made the operation.
      const isAwaited = replacement.kind === 'result' && replacement.definition === null;
      if (isAwaited || isGlobal(replacement) || (replacement.kind === 'constant' && this.form !== 'alias'))
        return replacement;
      throw new EditError(
        'invalid-argument',
        `cannot put ${describe(replacement)} inside the constant ${this}`,
        replacement,
      );
    });
  }

  /** @internal */
  _without(reference: Value | Block): LlvmConstant {
    return this.rebuild((part) =>
      part === reference || (part instanceof LlvmConstant && part.references.includes(reference))
        ? poisonFor(part as Value)
        : part,
    );
  }

  /** Its type and its value, such as `i32 7`, for messages. What has no name or number yet shows as a placeholder. */
  override toString(): string {
    const show = (part: ConstantPart): string => {
      if (typeof part === 'string' || part instanceof LlvmConstant) return String(part);
      if (part instanceof MetadataNode) return `!${part.number ?? '<new>'}`;
      const name = part.name === undefined ? '<unnamed>' : spellName(part.name);
      return part.kind === 'block' ? `%${name}` : `${part.type} ${isGlobal(part) ? '@' : '%'}${name}`;
    };
    return `${this.type} ${this._parts.map(show).join('')}`;
  }

  private rebuild(map: (part: Value | Block) => Value | Block): LlvmConstant {
    const parts = this._parts.map((part) =>
      typeof part === 'string' || part instanceof MetadataNode ? part : map(part),
    );
    return Constants.of(this.context).compose(typeOf(this), this.form, parts);
  }
}

function referencesIn(parts: readonly ConstantPart[]): readonly (Value | Block)[] {
  const references = new Set<Value | Block>();
  for (const part of parts) {
    if (part instanceof LlvmConstant) for (const each of part.references) references.add(each);
    else if (typeof part !== 'string' && !(part instanceof MetadataNode)) references.add(part);
  }
  return references.size === 0 ? NO_REFERENCES : Object.freeze([...references]);
}

const GLOBAL_OPERATIONS: ReadonlySet<string | undefined> = new Set(['function', 'global', 'alias', 'ifunc']);

/** Whether `value` is the address of a function, a global variable, an alias or an ifunc. */
export function isGlobal(value: Value): boolean {
  return GLOBAL_OPERATIONS.has(value.definition?.name);
}

/** The value of a scalar integer constant, read as signed. */
export function integerOf(value: Value | undefined): bigint | undefined {
  return value instanceof LlvmConstant ? value.integer : undefined;
}

export function formOf(value: Value | undefined): ConstantForm | undefined {
  return value instanceof LlvmConstant ? value.form : undefined;
}

/** The poison of a value's type. */
export function poisonFor(value: Value): LlvmConstant {
  return Constants.of(value.context).poison(value.type);
}

const createConstants = (context: Context): Constants => new Constants(context);

/** Makes the interned constants of a context. The table holds them weakly, so it keeps no dead one alive. */
export class Constants {
  private readonly interned = new WeakTable<LlvmConstant>();
  private readonly referenceIds = new WeakMap<Value | Block, number>();
  private readonly types: Types;

  /** @internal */
  constructor(private readonly context: Context) {
    this.types = Types.of(context);
  }

  /** The context's one table of constants, which is made on first use. */
  static of(context: Context): Constants {
    return context.store(createConstants);
  }

  /** An integer. The value wraps to the type's width. */
  integer(integerType: Type, value: bigint | number): LlvmConstant {
    const type = integerType as LlvmType;
    if (type?.kind !== 'integer') throw new EditError('type-mismatch', `an integer constant cannot have type ${type}`);
    if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) {
      throw new EditError('invalid-argument', `${value} is not an exact integer: use a bigint`);
    }
    const signed = BigInt.asIntN(type.width, BigInt(value));
    return this.compose(type, 'integer', [type.width === 1 ? String(signed !== 0n) : String(signed)], signed);
  }

  /** `i1 true` or `i1 false`. */
  boolean(value: boolean): LlvmConstant {
    return this.integer(this.types.i1, value ? 1 : 0);
  }

  /** A `float`, rounded to it, or a `double`. */
  float(type: Type, value: number): LlvmConstant {
    if (type !== this.types.float && type !== this.types.double) {
      throw new EditError('type-mismatch', `a constant from a number must be a float or a double, not ${type}`);
    }
    const exact = type === this.types.float ? Math.fround(value) : value;
    const decimal = exact.toExponential(6).replace(/e([+-])(\d)$/, 'e$10$2');
    if (Number.isFinite(exact) && Object.is(Number(decimal), exact)) return this.compose(type, 'float', [decimal]);
    const bits = new BigUint64Array(Float64Array.of(exact).buffer)[0];
    return this.compose(type, 'float', [`0x${bits.toString(16).toUpperCase().padStart(16, '0')}`]);
  }

  /** 0, `null` or `zeroinitializer`, as the type asks. */
  zero(type: Type): LlvmConstant {
    const { kind } = type as LlvmType;
    if (kind === 'integer') return this.integer(type, 0);
    if (type === this.types.float || type === this.types.double) return this.float(type, 0);
    if (kind === 'pointer') return this.keyword(type, 'null');
    return this.keyword(type, kind === 'token' ? 'none' : 'zeroinitializer');
  }

  /** The `undef` of a type: any bits, which may differ at each use. */
  undef(type: Type): LlvmConstant {
    return this.keyword(type, 'undef');
  }

  /** The `poison` of a type, which may be replaced by any value of that type. */
  poison(type: Type): LlvmConstant {
    return this.keyword(type, 'poison');
  }

  /** An array, a vector or a struct of constants and globals. */
  aggregate(type: LlvmType, elements: readonly Value[]): LlvmConstant {
    const cause = whyNotAggregate(type, elements);
    const local = elements.find((each) => each.kind !== 'constant' && !isGlobal(each));
    if (cause ?? local) throw new EditError('type-mismatch', cause ?? `${describe(local!)} is not a constant`);
    return this.compose(type, 'aggregate', aggregateParts(type, elements));
  }

  /** @internal */
  keyword(type: Type, form: 'null' | 'none' | 'undef' | 'poison' | 'zeroinitializer'): LlvmConstant {
    return this.compose(type, form, [form]);
  }

  /** @internal A value or node as a metadata operand. */
  metadata(parts: readonly ConstantPart[]): LlvmConstant {
    return this.compose(this.types.metadata, 'metadata', parts);
  }

  /** @internal */
  compose(type: Type, form: ConstantForm, parts: readonly ConstantPart[], integer?: bigint): LlvmConstant {
    if (type.context !== this.context) throw new EditError('foreign-context', `${type} belongs to another context`);
    let key = `${type.id} `;
    for (const part of parts) key += typeof part === 'string' ? part : `\0${this.idOf(part)}`;
    let constant = this.interned.get(key);
    if (constant === undefined) {
      constant = new LlvmConstant(type, form, parts, integer);
      this.interned.set(key, constant, form === 'integer' || form === 'float');
    }
    return constant;
  }

  private idOf(part: Exclude<ConstantPart, string>): number {
    if (part instanceof LlvmConstant || part instanceof MetadataNode) return part.id;
    if (!this.referenceIds.has(part)) this.referenceIds.set(part, this.context.nextId());
    return this.referenceIds.get(part)!;
  }
}

/** @internal */
export function whyNotAggregate(type: LlvmType, elements: readonly Value[]): string | undefined {
  const isSequence = type.kind === 'array' || (type.kind === 'vector' && !type.scalable);
  const fields = type.kind === 'struct' ? type.fields : undefined;
  const count = isSequence ? type.length : fields?.length;
  if (count === undefined) return `a list of constants cannot have type ${type}`;
  if (count !== elements.length) return `${type} has ${count} members, not ${elements.length}`;
  const expected = (index: number): LlvmType | undefined => (isSequence ? type.element : fields![index]);
  const wrong = elements.findIndex((each, index) => each.type !== expected(index));
  return wrong < 0
    ? undefined
    : `member ${wrong} of ${type} must have type ${expected(wrong)}, not ${elements[wrong].type}`;
}

function bracketsOf(type: LlvmType, isEmpty: boolean): readonly [open: string, close: string] {
  if (type.kind === 'array') return ['[', ']'];
  if (type.kind === 'vector') return ['<', '>'];
  const gap = isEmpty ? '' : ' ';
  const isPacked = type.kind === 'struct' && type.packed;
  return isPacked ? [`<{${gap}`, `${gap}}>`] : [`{${gap}`, `${gap}}`];
}

/** @internal */
export function aggregateParts(type: LlvmType, elements: readonly Value[]): ConstantPart[] {
  const [open, close] = bracketsOf(type, elements.length === 0);
  const parts: ConstantPart[] = [open];
  for (const element of elements) parts.push(element, ', ');
  parts[Math.max(parts.length - 1, 1)] = close;
  return parts;
}
