/* A function while it is being invented. Idioms add statements to it, and draw their operands from it. */
import { FLAGS_OF } from '../../llvm/ir/opcodes.js';
import type { Dice } from '../../pipeline/dice.js';
import { Places } from './places.js';
import {
  operandFor,
  type Definition,
  type FunctionRecipe,
  type Instruction,
  type Operand,
  type Statement,
} from './recipes.js';
import type { Style } from './style.js';
import { bitsOf, elementOf, isFloat, isVector, lengthOf, parameterName, shapedLike } from './types.js';

/** Adds a few statements that belong together. */
export type Idiom = (draft: Draft) => unknown;

/** A function that can be called, and the parameters that it has. */
export interface Helper {
  readonly recipe: FunctionRecipe;
  readonly parameters: ReadonlyMap<string, string>;
}

/** What all functions of a module share. */
export interface Plan {
  readonly dice: Dice;
  readonly style: Style;
  /** Those that the module uses. One that is repeated is more likely. */
  readonly idioms: readonly Idiom[];
  readonly helpers: Helper[];
  nextId: number;
}

type Details = Partial<Pick<Instruction, 'flags' | 'metadata' | 'needs' | 'effect'>>;
/** `attributes` are those of the callee's declaration. */
type CallDetails = Details & { readonly attributes?: string };

/** The doubles are all exact as floats, too. */
const FLOAT_CONSTANTS =
  '0.0 0.0 -0.0 1.0 1.0 -1.0 2.0 0.5 3.0 10.0 -2.5 0x3FB99999A0000000 16777216.0 0x7FF0000000000000 0xFFF0000000000000 0x7FF8000000000000';
const FAST_MATH_FLAGS = ['nnan', 'ninf', 'nsz'];
const LOOSE_MATH_FLAGS = ['reassoc', 'arcp', 'contract'];

export class Draft {
  readonly dice: Dice;
  readonly style: Style;
  readonly places = new Places(this);
  /** The types of the parameters that it has used, by their names. */
  readonly parameters = new Map<string, string>();
  /** Statements that go to the start of the function. */
  readonly prologue: Statement[] = [];
  statements: Statement[] = [];
  /** The values that dominate the end of `statements`. */
  scope: (Definition | Instruction)[] = [];
  /** The counters of the loops around, where they are fit to index an array. */
  counters: Operand[] = [];
  /** How many branches and loops are around. */
  depth = 0;
  /** How many instructions it has. */
  size = 0;
  private readonly numbers: bigint[] = [];

  constructor(readonly plan: Plan) {
    this.dice = plan.dice;
    this.style = plan.style;
  }

  /** Adds one of the module's idioms. */
  addIdiom(): void {
    this.dice.pick(this.plan.idioms)(this);
  }

  /** Collects what `fill` adds, as the body of a branch or a loop. */
  nested<Rest>(fill: () => Rest): Rest & { body: Statement[] } {
    const { statements, scope, counters } = this;
    this.statements = [];
    this.scope = [...scope];
    this.depth++;
    const result = { ...fill(), body: this.statements };
    this.depth--;
    Object.assign(this, { statements, scope, counters });
    return result;
  }

  newValue(type: string): Definition {
    return { id: this.plan.nextId++, type };
  }

  /** Adds an instruction, and returns its result. */
  add(type: string, template: string, operands: readonly Operand[], details: Details = {}): Operand {
    const instruction = this.instruction(type, template, operands, details);
    this.statements.push(instruction);
    this.scope.push(instruction);
    return operandFor(instruction);
  }

  instruction(type: string, template: string, operands: readonly Operand[], details: Details = {}): Instruction {
    this.size++;
    return { flags: [], metadata: [], ...details, kind: 'instruction', ...this.newValue(type), template, operands };
  }

  binary(opcode: string, left: Operand, right: Operand, flags = this.flags(opcode)): Operand {
    return this.add(left.type, `${opcode} $f${left.type} $0, $1`, [left, right], { flags });
  }

  cast(opcode: string, operand: Operand, type: string): Operand {
    return this.add(type, `${opcode} $f${operand.type} $0 to ${type}`, [operand], { flags: this.flags(opcode) });
  }

  compare(predicate: string, left: Operand, right: Operand): Operand {
    const opcode = isFloat(left.type) ? 'fcmp' : 'icmp';
    const flags = this.dice.chance(0.3) && left.type !== 'ptr' ? this.flags(opcode) : [];
    const template = `${opcode} $f${predicate} ${left.type} $0, $1`;
    return this.add(shapedLike(left.type, 'i1'), template, [left, right], { flags });
  }

  select(condition: Operand, whenTrue: Operand, whenFalse: Operand): Operand {
    const { type } = whenTrue;
    return this.add(type, `select ${condition.type} $0, ${type} $1, ${type} $2`, [condition, whenTrue, whenFalse]);
  }

  /** Calls a function that the module only declares. */
  callDeclared(type: string, name: string, args: readonly Operand[], options: CallDetails = {}): Operand {
    const { attributes = '', ...details } = options;
    const list = args.map((each, index) => `${each.type} $${index}`).join(', ');
    const marker = args.every((each) => each.type !== 'ptr') && this.dice.chance(0.2) ? 'tail ' : '';
    const declaration = `declare ${type} @${name}(${args.map((each) => each.type).join(', ')}) ${attributes}`;
    const needs = [declaration.trimEnd()];
    return this.add(type, `${marker}call $f${type} @${name}(${list})`, args, { ...details, needs });
  }

  /** Some of the flags that the opcode can have. */
  flags(opcode: string, rate = this.style.flagRate): string[] {
    const { dice, style } = this;
    const all = FLAGS_OF.get(opcode) ?? new Set<string>();
    if (!all.has('nnan')) return dice.some(all, rate);
    return [...dice.some(FAST_MATH_FLAGS, style.fastMathRate), ...dice.some(LOOSE_MATH_FLAGS, style.fastMathRate / 4)];
  }

  /** One of the module's types that passes the test, or else `fallback`. */
  type(test: (type: string) => boolean = () => true, fallback = 'i32'): string {
    const fitting = this.style.types.filter(test);
    return fitting.length === 0 ? fallback : this.dice.pick(fitting);
  }

  /** A value or a parameter, and now and then a constant. */
  operand(type: string): Operand {
    return this.dice.chance(0.25) ? this.constant(type) : this.variable(type);
  }

  /** A value, most likely a recent one, or else a parameter. */
  variable(type: string): Operand {
    const value = this.dice.chance(0.55) && this.dice.recent(this.scope.filter((each) => each.type === type));
    return value ? operandFor(value) : this.parameter(type);
  }

  /** The last value of this type that is in reach. */
  latest(type: string): Operand {
    const value = this.scope.findLast((each) => each.type === type);
    return value ? operandFor(value) : this.operand(type);
  }

  parameter(type: string, index = this.dice.between(0, 1)): Operand {
    this.parameters.set(parameterName(type, index), type);
    return { type, parameter: index };
  }

  /** A constant. In a vector, the lanes are the same or all drawn anew, and without `drawLane` one may be poison. */
  constant(type: string, drawLane?: () => bigint | string): Operand {
    const element = elementOf(type);
    const draw = drawLane ?? ((): bigint | string => this.scalar(element));
    const spell = (lane: bigint | string): string =>
      typeof lane === 'string' ? lane : String(BigInt.asIntN(bitsOf(type), lane));
    const first = spell(draw());
    if (!isVector(type)) return { type, constant: first };
    const isSplat = this.dice.chance(0.5);
    const lanes = Array.from({ length: lengthOf(type) }, (_, index) =>
      isSplat || index === 0 ? first : spell(draw()),
    );
    if (drawLane === undefined && this.dice.chance(0.04)) lanes[this.dice.between(0, lanes.length - 1)] = 'poison';
    return { type, constant: `<${lanes.map((lane) => `${element} ${lane}`).join(', ')}>` };
  }

  /** An integer constant with this value in every lane. */
  number(type: string, value: number | bigint): Operand {
    return this.constant(type, () => BigInt(value));
  }

  /** Numbers at which wrapping and signs go wrong, those that peepholes look for, and those that were used before. */
  private scalar(type: string): bigint | string {
    const { dice, numbers } = this;
    if (isFloat(type)) return dice.word(FLOAT_CONSTANTS);
    if (type === 'ptr') return 'null';
    const width = bitsOf(type);
    const power = 1n << BigInt(dice.between(1, dice.chance(0.7) ? 4 : Math.max(width - 1, 1)));
    const least = 1n << BigInt(width - 1);
    const number = dice.pick([
      ...[0n, 1n, 1n, -1n, power, power, power - 1n, -power],
      dice.pick([least, least - 1n, BigInt(width - 1)]),
      BigInt(dice.between(-9, 40)),
      BigInt(dice.between(2, 7)),
      dice.recent(numbers) ?? 3n,
      dice.chance(0.3) ? BigInt(dice.between(-(2 ** 31), 2 ** 31 - 1)) ** 2n : 2n,
    ]);
    numbers.push(number);
    return number;
  }
}
