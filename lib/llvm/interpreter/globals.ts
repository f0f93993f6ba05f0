/* The constants and global variables of one run. Each is made when it is first used. */
import type { Operation } from '../../ir/operation.js';
import { encodeUtf8 } from '../../ir/text/decode.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { LlvmConstant } from '../ir/constants.js';
import { GlobalVariable } from '../ir/globals.js';
import { typeOf } from '../ir/types.js';
import { unescape } from '../syntax/strings.js';
import type { Code } from './code.js';
import { signBit, toBits } from './floats.js';
import { unsupported } from './halt.js';
import type { Allocation, Cell, Memory } from './memory.js';
import { build, laneOf, Pointer, widthOf, type Datum, type Lane } from './values.js';
import type { World } from './world.js';

/** LLVM aligns a variable that does not say how at most to this. */
const MAX_PREFERRED_ALIGN = 16;

export class Globals {
  private readonly known = new Map<Value, Datum>();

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
      datum = constant ? this.evaluate(constant, user) : this.addressOf(value, user);
      this.known.set(value, datum);
    }
    return datum;
  }

  allocationOf(global: Operation): Allocation {
    return (this.valueOf(global.result, global) as Pointer).object!;
  }

  private evaluate(constant: LlvmConstant, user: Operation): Datum {
    const type = typeOf(constant);
    const elements = (): Datum[] => constant.elements.map((each) => this.valueOf(each, user));
    const filled = (bits: Lane): Datum => build(type, (scalar) => laneOf(scalar, bits));
    switch (constant.form) {
      case 'integer':
        return constant.integer!;
      case 'float':
        return bitsOfFloat(constant) ?? unsupported(user, `the type ${type}`);
      case 'null':
      case 'zeroinitializer':
        return filled(0n);
      case 'poison':
        return filled('poison');
      case 'undef':
        return filled(this.memory.choices.undef);
      case 'splat':
        return filled(elements()[0] as Lane);
      case 'aggregate':
        return elements();
      case 'string':
        return encodeUtf8(unescape(constant.opening.slice(2, -1))).map((byte) => BigInt.asIntN(8, BigInt(byte)));
      case 'expression':
        return this.code.ruleOfExpression(constant, user)(elements(), this.memory)!;
      default:
        return unsupported(user, `constants of the form ${constant.form}`);
    }
  }

  private addressOf(value: Value, user: Operation): Datum {
    const { memory } = this;
    const op = value.definition;
    const name = `@${value.name ?? this.known.size}`;
    if (op?.name === 'function') return new Pointer(memory.allocate(op, 0, 1, name), 0n);
    if (op?.name === 'alias') return this.valueOf(op.operand(0), user);
    const variable = GlobalVariable.of(op) ?? unsupported(user, 'a value that was never computed');
    const { size } = memory.layoutOf(variable.op, variable.valueType);
    const object = memory.allocate(variable.op, size, alignOfVariable(variable.op, size), name);
    const pointer = new Pointer(object, 0n);
    // Its initializer may hold its own address.
    this.known.set(value, pointer);
    object.isConstant = variable.isConstant;
    const cells = this.world.preset(name, size) ?? this.initialCells(variable);
    for (let index = 0; index < cells.length; index++) object.cells[index] = cells[index];
    return pointer;
  }

  private initialCells({ op, valueType, initializer }: GlobalVariable): readonly Cell[] {
    const known = this.code.initialBytes.get(op);
    if (known) return known;
    if (initializer === undefined) unsupported(op, 'variables of other modules');
    const cells = this.memory.encode(op, valueType, this.valueOf(initializer, op));
    if (cells.every((cell) => typeof cell === 'number')) this.code.initialBytes.set(op, cells);
    return cells;
  }
}

/** For a global or an `alloca`. */
export function alignOfVariable(op: Operation, size: number): number {
  return attributeOf(op, 'align') ?? Math.min(MAX_PREFERRED_ALIGN, 2 ** Math.ceil(Math.log2(Math.max(size, 1))));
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
