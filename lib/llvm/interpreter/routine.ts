/* A function, prepared for many runs. Each value has a slot, and each instruction a rule. It no longer reads the IR. */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { DataLayout } from '../analysis/data-layout.js';
import { firstReal } from '../cfg/edges.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { formOf, integerOf } from '../ir/constants.js';
import { LlvmFunction } from '../ir/globals.js';
import { MemoryAccess, Phi } from '../ir/instructions.js';
import { scalarOf, typeOf, type LlvmType } from '../ir/types.js';
import { claimOf, type Claim } from './alias-claims.js';
import { codecOf } from './codecs.js';
import { FastMath } from './floats.js';
import { plainValueOf } from './globals.js';
import { Halt, unsupported } from './halt.js';
import { checkType, ruleOf } from './instructions.js';
import type { Rule } from './rule.js';
import { siteOf, type Site } from './sites.js';
import { mapLanes, widthOf, type Datum } from './values.js';

export interface Instruction {
  readonly op: Operation;
  readonly name: string;
  readonly predicate: string | undefined;
  /** The width of its first operand. */
  readonly width: number;
  /** Slots. For a call, those of its arguments. */
  readonly operands: readonly number[];
  readonly result: number;
  /** Undefined for a terminator, and for a call of anything but a known intrinsic. */
  readonly rule: Rule | undefined;
  readonly site: Site | undefined;
  /** The slot of what a call calls. */
  readonly callee: number;
  readonly calleeName: string | undefined;
  readonly claim: Claim;
  /** For a volatile access. */
  readonly volatile: VolatileAccess | undefined;
}

export interface VolatileAccess {
  readonly name: string;
  readonly addressIndex: number;
  readonly addressType: LlvmType;
  /** Undefined for a copy or a fill, whose third operand says it. */
  readonly size: number | undefined;
}

/** A block or an edge. The points of a routine are numbered, from 0. */
export interface Point {
  readonly point: number;
}

export interface Segment extends Point {
  readonly block: Block;
  readonly phis: readonly Instruction[];
  readonly body: readonly Instruction[];
  readonly terminator: Instruction;
  readonly edges: Edge[];
  /** What an exception of a type that the program does not know does here, if this is a landing pad. */
  readonly pad: 'enters' | 'passes' | undefined;
}

export interface Edge extends Point {
  readonly from: Segment;
  readonly to: Segment;
  /** The slots that the phis take their values from. */
  readonly incoming: readonly number[];
  /** The condition under which it is taken. Undefined for a jump, and for the default of a switch. */
  readonly condition: bigint | undefined;
}

export const NO_SLOT = -1;

export class Routine {
  /** The first is the entry. Each is at the index of its point. */
  readonly segments: readonly Segment[];
  readonly edges: readonly Edge[];
  /** What each slot stands for. The parameters come first, and then where the further arguments are. */
  readonly values: (Value | undefined)[] = [];
  /** What each slot holds when a call starts. */
  readonly initial: (Datum | undefined)[] = [];
  readonly parameterNames: readonly (string | undefined)[];
  /** The integers that it compares with. */
  readonly constants: bigint[] = [];
  private readonly slots = new Map<Value, number>();

  constructor(
    op: Operation,
    private readonly layout: DataLayout,
  ) {
    const { parameters, blocks } = LlvmFunction.of(op)!;
    this.parameterNames = parameters.map(({ name }) => name);
    for (const parameter of parameters) this.slotOf(parameter);
    this.values.push(undefined);
    this.initial.push(undefined);
    this.segments = blocks.map((block, point) => this.segmentOf(block, point));
    this.edges = this.link();
  }

  get pointCount(): number {
    return this.segments.length + this.edges.length;
  }

  private slotOf(value: Value): number {
    let slot = this.slots.get(value);
    if (slot === undefined) {
      slot = this.values.length;
      this.slots.set(value, slot);
      this.values.push(value);
      this.initial.push(plainValueOf(value));
    }
    return slot;
  }

  private segmentOf(block: Block, point: number): Segment {
    const instructions = block.operations.filter(matters).map((op) => this.instructionOf(op));
    const phiCount = instructions.findIndex(({ name }) => name !== 'phi');
    const [phis, body] = [instructions.slice(0, phiCount), instructions.slice(phiCount, -1)];
    return { point, block, phis, body, terminator: instructions.at(-1)!, edges: [], pad: padOf(firstReal(block)) };
  }

  private link(): Edge[] {
    const byBlock = new Map(this.segments.map((segment) => [segment.block, segment]));
    const edges: Edge[] = [];
    for (const from of this.segments) {
      const { op } = from.terminator;
      for (const [index, block] of op.successors.entries()) {
        const to = byBlock.get(block)!;
        const incoming = to.phis.map((phi) => this.slotOf(Phi.of(phi.op)!.valueFor(from.block) ?? phi.op.result));
        const edge = {
          point: this.segments.length + edges.length,
          from,
          to,
          incoming,
          condition: conditionOf(op, index),
        };
        from.edges.push(edge);
        edges.push(edge);
      }
    }
    return edges;
  }

  private instructionOf(op: Operation): Instruction {
    const { name } = op;
    const call = Call.of(op);
    const operands = call?.arguments ?? operandsOf(op);
    const slots = operands.map((value) => this.slotOf(value));
    if (call?.calleeName?.startsWith('llvm.va_start')) slots.push(this.parameterNames.length);
    if (name === 'icmp' || name === 'switch')
      this.constants.push(...op.operands.flatMap((each) => integerOf(each) ?? []));
    const { rule, site, volatile } = this.meaningOf(op, operands, call);
    return {
      op,
      name,
      predicate: attributeOf(op, 'predicate'),
      width: operands.length > 0 ? widthOf(typeOf(operands[0]), this.layout) : 0,
      operands: slots,
      result: op.soleResult === null ? NO_SLOT : this.slotOf(op.result),
      rule,
      site,
      callee: site && !call!.assembly ? this.slotOf(call!.callee) : NO_SLOT,
      calleeName: call?.calleeName,
      claim: claimOf(op),
      volatile,
    };
  }

  /** What the interpreter lacks stops only a run that comes to it. */
  private meaningOf(op: Operation, operands: readonly Value[], call: Call | undefined): Meaning {
    try {
      for (const value of operands) checkType(op, typeOf(value));
      if (op.soleResult !== null) checkType(op, typeOf(op.result));
      if (op.name === 'phi') return { rule: phiRule(op) };
      if (call !== undefined) return { ...siteOf(call, this.layout), volatile: volatileCopyOf(call) };
      if (op.traits.terminator) return {};
      return { rule: ruleOf(op, this.layout), volatile: volatileAccessOf(op, this.layout) };
    } catch (halt) {
      if (!(halt instanceof Halt)) throw halt;
      return { rule: () => unsupported(op, halt.what) };
    }
  }
}

type Meaning = Partial<Pick<Instruction, 'rule' | 'site' | 'volatile'>>;

export function matters(op: Operation): boolean {
  return !op.traits.debug && Call.of(op)?.calleeName !== 'llvm.experimental.noalias.scope.decl';
}

function operandsOf(op: Operation): readonly Value[] {
  if (op.name === 'switch') return [op.operand(0)];
  return op.name === 'phi' || op.name === 'landingpad' ? [] : op.operands;
}

/** That of an `invoke` is whether it unwinds. */
function conditionOf(terminator: Operation, index: number): bigint | undefined {
  if (terminator.name === 'switch') return index === 0 ? undefined : integerOf(terminator.operand(index));
  if (terminator.name === 'invoke') return index === 0 ? 0n : -1n;
  if (terminator.name !== 'br' || terminator.operandCount === 0) return undefined;
  return index === 0 ? -1n : 0n;
}

function padOf(op: Operation): Segment['pad'] {
  const hasFilter = op.operands.some((clause) => typeOf(clause).kind === 'array');
  if (op.name !== 'landingpad' || hasFilter) return undefined;
  return op.attribute('cleanup') || op.operands.some((clause) => formOf(clause) === 'null') ? 'enters' : 'passes';
}

/** Only fast-math flags make a phi do anything to its value. */
function phiRule(op: Operation): Rule | undefined {
  const type = typeOf(op.result);
  if (scalarOf(type).kind !== 'float') return undefined;
  const math = new FastMath(op);
  return ([datum], { choices }) => mapLanes(type, datum, (lane) => math.pass(widthOf(type), lane, choices));
}

function volatileAccessOf(op: Operation, layout: DataLayout): VolatileAccess | undefined {
  if (op.attribute('volatile') !== true) return undefined;
  const addressIndex = op.name === 'store' ? 1 : 0;
  const { size } = codecOf(op, layout, MemoryAccess.of(op)?.type ?? typeOf(op.operand(1)));
  return { name: op.name, addressIndex, addressType: typeOf(op.operand(addressIndex)), size };
}

function volatileCopyOf({ op, calleeName }: Call): VolatileAccess | undefined {
  if (!calleeName?.startsWith('llvm.mem') || integerOf(op.operand(3)) === 0n) return undefined;
  return { name: 'copy', addressIndex: 0, addressType: typeOf(op.operand(0)), size: undefined };
}
