import type { AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import { Type } from '../../ir/type.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { isDebugRecord } from '../ir/dialect.js';
import { LlvmFunction } from '../ir/globals.js';
import { AttributeGroup, MetadataNode } from '../ir/metadata.js';
import { CASTS, FLAG_RANKS, FLOAT_BINARY, INTEGER_BINARY } from '../ir/opcodes.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { SPELT_SPACE } from './default-spaces.js';
import type { Names } from './names.js';
import { quote, spellMetadataName } from './strings.js';

const CONTINUATION = '\n          ';
const MISSING = '<missing>';
const USUAL_ALIGNMENTS = new Map<AttributeValue, string>([1, 2, 4, 8, 16].map((bytes) => [bytes, `, align ${bytes}`]));

/** Prints instructions in LLVM's layout. It prints what is there, so an invalid one can be looked at. */
export class InstructionPrinter {
  constructor(
    private readonly names: Names,
    readonly codeSpace: { readonly number: number; readonly isImplied: boolean },
    private readonly hiddenAttachments?: ReadonlySet<string>,
  ) {}

  print(op: Operation): string {
    if (isDebugRecord(op)) return this.debugRecord(op);
    const result = op.soleResult === null ? '' : `${this.names.of(op.soleResult)} = `;
    if (op.attributeList.length === 0) return result + op.name + this.body(op);
    return result + this.opcode(op) + this.body(op) + this.attachments(op, ', ');
  }

  /** Each attachment, after `separator`. As in LLVM, the debug location is first. */
  attachments(op: Operation, separator: string): string {
    const list = op.attributeList;
    let text = '';
    for (let index = 0; index < list.length; index += 2) {
      const name = list[index] as string;
      if (name[0] !== '!' || this.hiddenAttachments?.has(name)) continue;
      const spelling = name === '!dbg' || name === '!tbaa' ? name : `!${spellMetadataName(name.slice(1))}`;
      const attached = this.attachment(separator + spelling, list[index + 1]);
      text = name === '!dbg' ? attached + text : text + attached;
    }
    return text;
  }

  /** A function's or a call's own attributes, each after a space. */
  functionAttributes(op: Operation): string {
    let text = '';
    for (const each of attributeOf(op, 'functionAttributes') ?? []) {
      text += each instanceof AttributeGroup ? ` ${this.names.group(each)}` : ` ${each}`;
    }
    return text;
  }

  /** Where code lives is spelt out, unless it is the default, and that is 0 or is left to the triple. */
  codeAddressSpace(op: Operation, address: LlvmType): string {
    const { number, isImplied } = this.codeSpace;
    const space = address.kind === 'pointer' ? address.addressSpace : 0;
    const goesUnsaid = space === number && (space === 0 || (isImplied && op.attribute(SPELT_SPACE) === undefined));
    return goesUnsaid ? '' : ` addrspace(${space})`;
  }

  private debugRecord(op: Operation): string {
    let text = `${op.name}(`;
    for (let index = 0; index < op.operandCount; index++) text += `${this.names.of(op.operand(index))}, `;
    const location = op.attribute('!dbg');
    return `${text}${location instanceof MetadataNode ? this.names.node(location) : MISSING})`;
  }

  private attachment(lead: string, value: AttributeValue): string {
    if (value instanceof MetadataNode) return `${lead} ${this.names.node(value)}`;
    if (!Array.isArray(value)) return `${lead} ${String(value)}`;
    let text = '';
    for (const each of value as readonly AttributeValue[]) text += this.attachment(lead, each);
    return text;
  }

  private opcode(op: Operation): string {
    const { name, attributeList: list } = op;
    let text = name;
    let flags: string[] | undefined;
    for (let index = 0; index < list.length; index += 2) {
      const key = list[index] as string;
      if (list[index + 1] === true && FLAG_RANKS.has(key)) {
        flags ??= [];
        flags.push(key);
      } else if (key === 'tail') text = `${String(list[index + 1])} ${text}`;
      else if (key === 'ordering' && (name === 'load' || name === 'store')) text += ' atomic';
    }
    if (flags === undefined) return text;
    if (flags.length === 1) return `${text} ${flags[0]}`;
    if (!flags.every(followsInRank)) flags.sort(byRank);
    for (const flag of flags) text += ` ${flag}`;
    return text;
  }

  /** All that follows the opcode and its flags. */
  private body(op: Operation): string {
    const resultType = op.soleResult?.type.text ?? 'void';
    switch (op.name) {
      case 'load':
        return ` ${resultType}, ${this.typedFrom(op, 0)}${atomic(op)}${align(op)}`;
      case 'store':
      case 'cmpxchg':
        return ` ${this.typedFrom(op, 0)}${atomic(op)}${align(op)}`;
      case 'getelementptr':
        return `${spaced(op, 'sourceType')}, ${this.typedFrom(op, 0)}`;
      case 'br':
        return op.operandCount === 0
          ? ` ${this.labelsFrom(op, 0)}`
          : ` ${this.typedFrom(op, 0)}, ${this.labelsFrom(op, 0)}`;
      case 'icmp':
      case 'fcmp':
        return `${spaced(op, 'predicate')} ${this.sharingType(op)}`;
      case 'call':
        return this.call(op);
      case 'phi':
        return ` ${resultType}${this.phiEntries(op)}`;
      case 'ret':
        return op.operandCount === 0 ? ' void' : ` ${this.typedFrom(op, 0)}`;
      case 'alloca':
        return this.alloca(op);
      default:
        if (INTEGER_BINARY.has(op.name) || FLOAT_BINARY.has(op.name)) return ` ${this.sharingType(op)}`;
        return CASTS.has(op.name) ? ` ${this.typedFrom(op, 0)} to ${resultType}` : this.rareBody(op, resultType);
    }
  }

  private alloca(op: Operation): string {
    const address = op.soleResult && typeOf(op.soleResult);
    const space =
      address?.kind === 'pointer' && address.addressSpace !== 0 ? `, addrspace(${address.addressSpace})` : '';
    const count = op.operandCount > 0 ? `, ${this.typedFrom(op, 0)}` : '';
    return `${spaced(op, 'allocatedType')}${count}${align(op)}${space}`;
  }

  private rareBody(op: Operation, resultType: string): string {
    const { names } = this;
    const { operands } = op;
    const unwind = (index: number): string =>
      `unwind ${index < op.successorCount ? this.label(op, index) : 'to caller'}`;
    switch (op.name) {
      case 'switch': {
        const cases = operands
          .slice(1)
          .map((value, index) => `\n    ${names.typed(value)}, ${this.label(op, index + 1)}`);
        return ` ${operands[0] ? names.typed(operands[0]) : MISSING}, ${this.label(op, 0)} [${cases.join('')}\n  ]`;
      }
      case 'indirectbr':
        return ` ${this.typedFrom(op, 0)}, [${this.labelsFrom(op, 0)}]`;
      case 'invoke':
        return `${this.call(op)}${CONTINUATION}to ${this.label(op, 0)} unwind ${this.label(op, 1)}`;
      case 'callbr':
        return `${this.call(op)}${CONTINUATION}to ${this.label(op, 0)} [${this.labelsFrom(op, 1)}]`;
      case 'extractvalue':
      case 'insertvalue':
        return ` ${this.typedFrom(op, 0)}, ${[op.attribute('indices') ?? MISSING].flat().join(', ')}`;
      case 'va_arg':
        return ` ${this.typedFrom(op, 0)}, ${resultType}`;
      case 'fence':
        return atomic(op);
      case 'atomicrmw':
        return `${spaced(op, 'operation')} ${this.typedFrom(op, 0)}${atomic(op)}${align(op)}`;
      case 'landingpad': {
        const clauses = operands.map(
          (each) => `${typeOf(each).kind === 'array' ? 'filter' : 'catch'} ${names.typed(each)}`,
        );
        return [` ${resultType}`, ...(op.attribute('cleanup') ? ['cleanup'] : []), ...clauses].join(CONTINUATION);
      }
      case 'catchswitch': {
        const handlerCount = op.successorCount - (op.attribute('unwindsToCaller') ? 0 : 1);
        const handlers = op.successors.slice(0, handlerCount).map((_, index) => this.label(op, index));
        return ` within ${this.bare(op, 0)} [${handlers.join(', ')}] ${unwind(handlerCount)}`;
      }
      case 'catchpad':
      case 'cleanuppad':
        return ` within ${this.bare(op, 0)} [${this.typedFrom(op, 1)}]`;
      case 'catchret':
        return ` from ${this.bare(op, 0)} to ${this.label(op, 0)}`;
      case 'cleanupret':
        return ` from ${this.bare(op, 0)} ${unwind(0)}`;
      default:
        return operands.length === 0 ? '' : ` ${this.typedFrom(op, 0)}`;
    }
  }

  private call(op: Operation): string {
    if (op.operandCount === 0) return ` ${MISSING}`;
    const { names } = this;
    const call = new Call(op);
    const attributes = attributeOf(op, 'parameterAttributes');
    let list = '';
    for (let index = 0, count = call.argumentCount; index < count; index++) {
      const value = op.operand(index);
      const lead = attributes?.[index] ? `${value.type.text} ${attributes[index]}` : value.type.text;
      list += `${index > 0 ? ', ' : ''}${lead} ${names.of(value)}`;
    }
    if (op.attribute('tail') === 'musttail' && LlvmFunction.of(op.parent)?.type.variadic)
      list += list === '' ? '...' : ', ...';
    const type = spaced(op, 'functionType') || ` ${op.soleResult?.type.text ?? 'void'}`;
    const head =
      spaced(op, 'callingConvention') +
      spaced(op, 'returnAttributes') +
      this.codeAddressSpace(call.op, typeOf(call.callee)) +
      type;
    const text = `${head} ${names.of(call.callee)}(${list})${this.functionAttributes(op)}`;
    return op.attribute('bundles') === undefined ? text : text + this.bundles(call);
  }

  private bundles(call: Call): string {
    const bundles = call.bundles.map(
      ({ tag, operands }) => `${quote(tag)}(${operands.map((each) => this.names.typed(each)).join(', ')})`,
    );
    return ` [ ${bundles.join(', ')} ]`;
  }

  private phiEntries(op: Operation): string {
    let text = '';
    for (let index = 0; index < Math.max(op.operandCount, op.successorCount); index++) {
      text += `${index > 0 ? ',' : ''} [ ${this.bare(op, index)}, ${this.block(op, index)} ]`;
    }
    return text;
  }

  private sharingType(op: Operation): string {
    if (op.operandCount !== 2 || op.operand(0).type !== op.operand(1).type) return this.typedFrom(op, 0);
    return `${this.names.typed(op.operand(0))}, ${this.names.of(op.operand(1))}`;
  }

  private typedFrom(op: Operation, start: number): string {
    let text = '';
    for (let index = start; index < op.operandCount; index++)
      text += (index > start ? ', ' : '') + this.names.typed(op.operand(index));
    return text;
  }

  private labelsFrom(op: Operation, start: number): string {
    let text = '';
    for (let index = start; index < op.successorCount; index++)
      text += (index > start ? ', ' : '') + this.label(op, index);
    return text;
  }

  private bare(op: Operation, index: number): string {
    return index < op.operandCount ? this.names.of(op.operand(index)) : MISSING;
  }

  private label(op: Operation, index: number): string {
    return `label ${this.block(op, index)}`;
  }

  private block(op: Operation, index: number): string {
    return index >= 0 && index < op.successorCount ? this.names.of(op.successor(index)) : MISSING;
  }
}

function byRank(flag: string, other: string): number {
  return FLAG_RANKS.get(flag)! - FLAG_RANKS.get(other)!;
}

/** Flags are nearly always in order, and to sort even two takes long. */
function followsInRank(flag: string, index: number, flags: readonly string[]): boolean {
  return index === 0 || byRank(flags[index - 1], flag) <= 0;
}

/** An attribute's text after a space; empty if it is not set. */
export function spaced(op: Operation, name: string): string {
  const value = op.attribute(name);
  if (value === undefined) return '';
  // It is slow to have the engine look for an object's `toString`.
  return ` ${value instanceof Type ? value.text : String(value)}`;
}

function align(op: Operation): string {
  const value = op.attribute('align');
  return value === undefined ? '' : (USUAL_ALIGNMENTS.get(value) ?? `, align ${String(value)}`);
}

function atomic(op: Operation): string {
  if (op.attribute('ordering') === undefined) return '';
  const scope = op.attribute('syncscope');
  const scopeText = scope === undefined ? '' : ` syncscope(${quote(String(scope))})`;
  return scopeText + spaced(op, 'ordering') + spaced(op, 'failureOrdering');
}
