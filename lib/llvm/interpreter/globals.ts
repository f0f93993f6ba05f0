/* The constants and globals of one run. Each is made when it is first used, and its bytes when they are first read. */
import { Operation } from '../../ir/operation.js';
import { encodeUtf8 } from '../../ir/text/decode.js';
import type { Value } from '../../ir/value.js';
import { LlvmConstant, poisonFor } from '../ir/constants.js';
import { typeOf } from '../ir/types.js';
import { unescape } from '../syntax/strings.js';
import { parseType } from '../syntax/type-reader.js';
import { unknownFrom, type Allocation, type Cell, type Contents } from './allocation.js';
import type { Code, Head, Member, Variable } from './code.js';
import { codecOf, layoutOf } from './codecs.js';
import { signBit, toBits } from './floats.js';
import { unsupported } from './halt.js';
import { preferredAlign, ruleOf } from './instructions.js';
import type { Memory } from './memory.js';
import type { Rule } from './rule.js';
import { build, laneOf, Pointer, widthOf, type Datum, type Lane } from './values.js';
import type { World } from './world.js';

/* A constant never changes, so what is worked out from one holds for every run. */
const elementLists = new WeakMap<LlvmConstant, readonly Value[]>();
const stringBytes = new WeakMap<LlvmConstant, readonly number[]>();

export class Globals {
  /** Whether the run has used a private variable, in which one call can leave something for the next. */
  hasHiddenState = false;
  private readonly known = new Map<Value, Datum>();
  private readonly encodings = new Map<Value, readonly Cell[]>();
  private readonly functions = new Map<Allocation | undefined, Head>();

  constructor(
    private readonly code: Code,
    private readonly memory: Memory,
    private readonly world: World,
  ) {}

  /** The value of a constant, or the address of a global. */
  valueOf(value: Value, user: Operation): Datum {
    let datum = this.known.get(value);
    if (datum === undefined) {
      const constant = LlvmConstant.of(value);
      const member = value.definition && this.code.memberOf(value.definition);
      if (constant) datum = this.evaluate(constant, user);
      else datum = this.addressOf(member || unsupported(user, 'a value that was never computed'));
      this.known.set(value, datum);
    }
    return datum;
  }

  pointerTo({ op }: Member): Pointer {
    return this.valueOf(op.result, op) as Pointer;
  }

  functionAt(pointer: Pointer): Head | undefined {
    return pointer.offset === 0 ? this.functions.get(pointer.object) : undefined;
  }

  private evaluate(constant: LlvmConstant, user: Operation): Datum {
    const type = typeOf(constant);
    const elements = (): Datum[] => elementsOf(constant).map((each) => this.valueOf(each, user));
    const filled = (bits: Lane): Datum => build(type, (scalar) => laneOf(scalar, bits));
    switch (constant.form) {
      case 'poison':
        return filled('poison');
      case 'undef':
        return filled(this.memory.choices.undef);
      case 'zeroinitializer':
        return filled(0n);
      case 'splat':
        return filled(elements()[0] as Lane);
      case 'aggregate':
        return elements();
      case 'string':
        return bytesOfString(constant).map((byte) => BigInt.asIntN(8, BigInt(byte)));
      case 'expression':
        return ruleOfExpression(this.code, constant, user)(elements(), this.memory)!;
      default:
        return (
          plainValueOf(constant) ?? unsupported(user, `constants of the form ${constant.form} and the type ${type}`)
        );
    }
  }

  private addressOf(member: Member): Datum {
    const { op } = member;
    if (member.kind === 'alias') return this.valueOf(member.target ?? unsupported(op, 'ifuncs'), op);
    const isVariable = member.kind === 'variable';
    const size = isVariable ? this.sizeOf(member) : 0;
    const isPrivate = this.world.isPrivate(member);
    const object = this.memory.allocate(op, {
      kind: 'global',
      name: `@${member.name}`,
      size,
      align: member.align ?? preferredAlign(size),
      isPrivate,
      isConstant: !isVariable || member.isConstant,
      contents: isVariable ? this.contentsOf(member) : () => 'poison',
    });
    if (!isVariable) this.functions.set(object, member);
    this.hasHiddenState ||= isPrivate && !object.isConstant;
    return Pointer.to(object);
  }

  /** What is only declared may be larger than its type says, as an array without a length is. */
  private sizeOf({ op, type, isDefined }: Variable): number {
    const size = this.code.layout.layoutOf(type)?.size;
    if (isDefined) return layoutOf(op, this.code.layout, type).size;
    return size || this.memory.addresses.roomFor(0) / 16;
  }

  private contentsOf(variable: Variable): Contents {
    const { op, name } = variable;
    const { unknowns } = this.memory;
    const initializer = this.world.initializerOf(variable);
    if (initializer !== undefined) return (offset) => this.cellOf(initializer, offset, op);
    return unknowns ? unknownFrom(unknowns.placeFor(`@${name}`)) : () => unsupported(op, 'variables of other modules');
  }

  /** One byte of an initializer. A run reads few of those in a large table, so no more than that is worked out. */
  private cellOf(value: Value, offset: number, user: Operation): Cell {
    const { layout } = this.code;
    const constant = LlvmConstant.of(value);
    const type = typeOf(value);
    if (constant?.form === 'zeroinitializer') return 0;
    if (constant?.form === 'string') return bytesOfString(constant)[offset];
    if (constant?.form === 'aggregate' && (type.kind === 'array' || type.kind === 'struct')) {
      const stride = type.kind === 'array' ? layoutOf(user, layout, type.element).size : 0;
      const { offsets } = layoutOf(user, layout, type);
      const index = offsets ? offsets.findLastIndex((start) => start <= offset) : Math.floor(offset / stride);
      const element = elementsOf(constant)[index];
      const within = offset - (offsets?.[index] ?? index * stride);
      // Padding is zero in the file, and LLVM may read it as that.
      return within < layoutOf(user, layout, typeOf(element)).size ? this.cellOf(element, within, user) : 0;
    }
    if (constant?.form === 'undef') return this.memory.freshCell;
    if (constant?.form === 'poison') return 'poison';
    return this.encoded(value, user)[offset] ?? 0;
  }

  private encoded(value: Value, user: Operation): readonly Cell[] {
    if (!this.encodings.has(value))
      this.encodings.set(
        value,
        codecOf(user, this.code.layout, typeOf(value)).encode(this.valueOf(value, user), this.memory),
      );
    return this.encodings.get(value)!;
  }
}

/** The value of a number or of null, which is the same in every run. Undefined for anything else. */
export function plainValueOf(value: Value): Datum | undefined {
  const constant = LlvmConstant.of(value);
  if (constant?.form === 'float') return bitsOfFloat(constant);
  return constant?.form === 'null' ? laneOf(typeOf(constant), 0n) : constant?.integer;
}

function elementsOf(constant: LlvmConstant): readonly Value[] {
  if (!elementLists.has(constant)) elementLists.set(constant, constant.elements);
  return elementLists.get(constant)!;
}

function bytesOfString(constant: LlvmConstant): readonly number[] {
  if (!stringBytes.has(constant)) stringBytes.set(constant, encodeUtf8(unescape(constant.opening.slice(2, -1))));
  return stringBytes.get(constant)!;
}

const expressionRules = new WeakMap<Code, Map<LlvmConstant, Rule>>();

/** The rule of a constant expression is that of the instruction which is spelt alike. */
function ruleOfExpression(code: Code, expression: LlvmConstant, user: Operation): Rule {
  const rules = expressionRules.get(code) ?? new Map<LlvmConstant, Rule>();
  expressionRules.set(code, rules);
  if (!rules.has(expression)) rules.set(expression, ruleOf(instructionLike(code, expression, user), code.layout));
  return rules.get(expression)!;
}

/** It has poison for each operand that is not a number, so that it is among the users of no global. */
function instructionLike({ module }: Code, expression: LlvmConstant, user: Operation): Operation {
  const opening = expression.opening.replace(/ ?inrange\([^)]*\)/, '');
  const [, head, source] =
    /^([\w ]+) \((?:(.*), )?$/.exec(opening) ?? unsupported(user, `a constant ${expression.opcode}`);
  const [name, ...flags] = head.split(' ');
  if (name.endsWith('cmp') || name.endsWith('value')) unsupported(user, `a constant ${name}`);
  const attributes = {
    ...Object.fromEntries(flags.map((flag) => [flag, true])),
    sourceType: source === undefined ? undefined : parseType(module, source),
  };
  const operands = expression.elements.map((each) => (plainValueOf(each) === undefined ? poisonFor(each) : each));
  return Operation.create(user.context, user.dialect, name, { operands, attributes, resultTypes: [expression.type] });
}

/** A hexadecimal constant has the bits of a double, even for a `float`, and those of a NaN must be kept. */
function bitsOfFloat(constant: LlvmConstant): bigint | undefined {
  const width = widthOf(typeOf(constant));
  const value = constant.float;
  if (value === undefined) return undefined;
  if (!Number.isNaN(value)) return toBits(width, value);
  const bits = BigInt.asIntN(64, BigInt(constant.opening));
  if (width === 64) return bits;
  // A float's fraction is 29 bits shorter, and the exponent of a NaN is all ones at any width.
  return (bits < 0n ? signBit(32) : 0n) | BigInt.asUintN(31, bits >> 29n);
}
