/*
 * Finds values of an input under which some value of a run comes out otherwise. It follows one way back through the
 * instructions that computed the value, and undoes each as far as that is easy. It only proposes, and is often wrong.
 */
import type { Dice } from '../../pipeline/dice.js';
import { signBit, toBits, toNumber } from '../interpreter/floats.js';
import type { Choice, Computation, Source } from '../interpreter/sources.js';
import { Pointer, type Datum } from '../interpreter/values.js';
import { evaluateComparison } from '../ir/integer-semantics.js';
import type { Palette } from './input.js';
import { keptTo, styleOf, usualValue, wildInteger } from './usual-values.js';

/** Undefined stands for anything but what it was. */
type Want = bigint | undefined;

/** One proposal follows at most this many instructions. */
const MAX_STEPS = 200;

/** How far past a bound a value is put. */
const MARGINS = [0n, 0n, 1n, 1n, 1n, 2n, 3n, 8n, 64n];

const TRUE = -1n;
const WRAPPING = new Set(['add', 'sub', 'sext', 'zext']);

export class Solver {
  /** What it proposes, by the places. */
  readonly values = new Map<number, bigint>();
  private stepsLeft = MAX_STEPS;

  constructor(
    private readonly dice: Dice,
    private readonly palette: Palette,
  ) {}

  solve(source: Source | undefined, want: Want): void {
    this.stepsLeft--;
    if (source === undefined || this.stepsLeft < 0) return;
    if (source.kind === 'choice') this.choose(source, want);
    else if (source.kind === 'selection') this.solve(source.condition, oppositeOf(source.value));
    else if (source.instruction.name === 'icmp') this.compare(source, want);
    else if (source.instruction.name === 'select') this.select(source, want);
    else this.undo(source, want);
  }

  /** Gives an instruction that has been changed operands under which a small mistake in it would show. */
  provoke(computation: Computation): void {
    const { dice } = this;
    const { instruction, sources, operands } = computation;
    const side = this.pickSide(computation);
    const other = bitsOf(operands[1 - side]);
    if (instruction.name === 'select')
      return this.solve(sources[side], side === 0 ? oppositeOf(operands[0]) : undefined);
    if (instruction.name === 'fcmp') return this.solve(sources[side], dice.chance(0.5) ? other : undefined);
    if (instruction.name === 'icmp' && other !== undefined && dice.chance(0.8))
      return this.solve(sources[side], dice.pick([other, other, other, other + 1n, other - 1n, ~other]));
    // The results that have only just wrapped, read as signed or as unsigned.
    if (WRAPPING.has(instruction.name) && dice.chance(0.5)) {
      const least = signBit(instruction.width);
      return this.undo(computation, dice.pick([least, least, ~least, 0n, -1n]));
    }
    const isInteger = side === 0 && typeof operands[0] === 'bigint';
    this.solve(
      sources[side],
      isInteger && dice.chance(0.4) ? wildInteger(instruction.width, this.random()) : undefined,
    );
  }

  private choose(choice: Choice, want: Want): void {
    const { place, need } = choice;
    let value = want;
    // Nothing lies at a small address, so that only says that the pointer is not to be null.
    if (need.kind === 'pointer' && value !== undefined && value !== 0n && BigInt.asIntN(need.width, value) < 4096n)
      value = undefined;
    this.values.set(place, keptTo(need, value ?? this.anotherFor(choice), place, this.palette));
  }

  private anotherFor({ place, need, value }: Choice): bigint {
    const { palette, dice } = this;
    const fresh = palette.addresses.freshFor(place, need.width);
    if (need.kind === 'pointer') return value === fresh ? dice.pick([0n, 0n, fresh + 64n]) : fresh;
    // An optimiser copies a pointer as an integer.
    if (need.kind === 'integer' && need.width === palette.addresses.pointerWidth && dice.chance(0.15)) return fresh;
    const other = usualValue(need, { place, random: this.random(), style: styleOf(this.random()), palette });
    return other === value ? value ^ 1n : other;
  }

  private compare(computation: Computation, want: Want): void {
    const { instruction, operands, sources } = computation;
    const side = this.pickSide(computation);
    const [own, other] = [bitsOf(operands[side]), bitsOf(operands[1 - side])];
    if (own === undefined || other === undefined) return this.solve(sources[side], undefined);
    const { predicate, width } = instruction;
    const holdsWith = (value: bigint): boolean => {
      const [mine, theirs] = [BigInt.asIntN(width, value), BigInt.asIntN(width, other)];
      return (
        evaluateComparison(predicate!, width, side === 0 ? mine : theirs, side === 0 ? theirs : mine, () => false) ===
        true
      );
    };
    const isToHold = want === undefined ? !holdsWith(own) : (want & 1n) === 1n;
    const margin = this.dice.pick(MARGINS) * (operands[side] instanceof Pointer ? 8n : 1n);
    const candidates = [other + margin, other - margin, other + 1n, other - 1n, other];
    this.solve(
      sources[side],
      candidates.find((each) => holdsWith(each) === isToHold),
    );
  }

  private select({ operands, sources }: Computation, want: Want): void {
    const [condition] = operands;
    const [taken, other] = condition === 0n ? [2, 1] : [1, 2];
    const mayFlip =
      sources[0] !== undefined &&
      (sources[other] !== undefined || want === undefined || bitsOf(operands[other]) === want);
    if (sources[taken] !== undefined && !(mayFlip && this.dice.chance(0.4))) return this.solve(sources[taken], want);
    this.solve(sources[0], oppositeOf(condition));
    if (want !== undefined && bitsOf(operands[other]) !== want) this.solve(sources[other], want);
  }

  private undo(computation: Computation, want: Want): void {
    const { instruction, operands, sources } = computation;
    const side = this.pickSide(computation);
    const [own, other] = [bitsOf(operands[side]), bitsOf(operands[1 - side])];
    const { name, width } = instruction;
    if (name === 'fcmp' && other !== undefined) {
      const bound = toNumber(width, other) + this.dice.pick([0, 0, 1, -1, 0.5, -0.5, 8, -8]);
      return this.solve(sources[side], toBits(width, bound));
    }
    if (want === undefined || own === undefined) return this.solve(sources[side], undefined);
    if ((name === 'and' || name === 'or') && other !== undefined) return this.bitwise(computation, side, want);
    const inverse =
      other === undefined ? undoCast(name, width, own, want) : undoBinary(name, { width, side, own, other }, want);
    this.solve(sources[side], inverse ?? (this.dice.chance(0.5) ? want : undefined));
  }

  /** A bit that one operand forces can come out otherwise only if that operand changes too. */
  private bitwise({ instruction, operands, sources }: Computation, side: number, want: bigint): void {
    const [own, other] = [bitsOf(operands[side])!, bitsOf(operands[1 - side])!];
    const isAnd = instruction.name === 'and';
    const wanted = instruction.width === 1 ? -(want & 1n) : want;
    const forced = isAnd ? ~other : other;
    const blocked = forced & (isAnd ? wanted : ~wanted);
    if (sources[1 - side] === undefined) {
      // A test of a mask asks only for some bit that is not zero.
      const reachable =
        isAnd && blocked !== 0n && (wanted & other) === 0n
          ? other & this.dice.pick([TRUE, -other, BigInt(this.random())])
          : wanted;
      return this.solve(sources[side], (own & forced) | (reachable & ~forced));
    }
    if (own !== wanted) this.solve(sources[side], wanted);
    const sharesTheWork = instruction.width > 1 && !isAnd;
    if (blocked !== 0n || sharesTheWork) this.solve(sources[1 - side], sharesTheWork ? wanted : other ^ blocked);
  }

  /** The index of some operand that depends on the input. */
  private pickSide({ sources }: Computation): number {
    return this.dice.pick(sources.flatMap((source, index) => (source === undefined ? [] : index)));
  }

  private random(): number {
    return this.dice.below(2 ** 32);
  }
}

function bitsOf(datum: Datum | undefined): bigint | undefined {
  if (datum instanceof Pointer) return datum.isPrivate ? undefined : datum.address;
  return typeof datum === 'bigint' ? datum : undefined;
}

function oppositeOf(condition: Datum): Want {
  if (condition === 0n) return TRUE;
  return condition === TRUE ? 0n : undefined;
}

function undoCast(name: string, width: number, own: bigint, want: bigint): Want {
  if (name === 'zext' || name === 'sext') return BigInt.asIntN(width, want);
  if (name === 'fptosi' || name === 'fptoui') return toBits(width, Number(want));
  if (name === 'fpext' || name === 'fptrunc')
    return toBits(width, toNumber(name === 'fpext' ? 64 : 32, BigInt.asIntN(name === 'fpext' ? 64 : 32, want)));
  const keepsValue = ['trunc', 'freeze', 'ptrtoint', 'inttoptr'].includes(name);
  return keepsValue || own !== want ? want : undefined;
}

function undoBinary(
  name: string,
  { width, side, own, other }: { width: number; side: number; own: bigint; other: bigint },
  want: bigint,
): Want {
  const isLeft = side === 0;
  const count = other >= 0n && other < width ? other : 0n;
  switch (name) {
    case 'add':
      return want - other;
    case 'sub':
      return isLeft ? want + other : other - want;
    case 'xor':
      return want ^ other;
    case 'mul':
      return other === 0n ? undefined : (want + (want > 0n ? other - 1n : 0n)) / other;
    case 'shl':
      return isLeft ? want >> count : undefined;
    case 'lshr':
    case 'ashr':
      return isLeft ? (want << count) | BigInt.asUintN(Number(count), own) : undefined;
    case 'sdiv':
    case 'udiv':
      return isLeft ? want * other : undefined;
    case 'srem':
    case 'urem':
      return isLeft ? want : undefined;
    case 'getelementptr':
      return isLeft ? want - other : undefined;
    default:
      return undefined;
  }
}
