import type { AttributeValue } from '../attributes.js';
import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Constant, Value } from '../value.js';
import type { Side, Translation } from './translation.js';

/** An operation, with hashes of more and more of it. Equal hashes suggest a pair; they never decide what is edited. */
export interface Fingerprint {
  readonly op: Operation;
  /** Its opcode and its symbol or the name of its result; undefined if it has neither. */
  readonly label: number | undefined;
  /** Its opcode and its result types. */
  readonly outline: number;
  /** Its outline, attributes and constants, and the names of what it uses from outside. */
  shape: number;
  /** Its shape, and the shapes of its operands and its users. */
  surroundings: number;
  /** Whether it uses no other operation, and is used itself. Such operations look alike, and their users tell them apart. */
  isLeaf: boolean;
  /** Its place in the list that is being paired. */
  index: number;
  partner: Fingerprint | undefined;
}

const FNV_PRIME = 0x01000193;
/** Hashes have 30 bits, since JavaScript engines store such integers without allocating. */
const HASH_MASK = 2 ** 30 - 1;
/** What a shape says of an operand that the two sides may number differently. */
const ANY_ARGUMENT = 1;
const ANY_LOCAL_RESULT = 2;

export function mix(hash: number, part: number): number {
  const product = Math.imul(hash ^ part, FNV_PRIME) + 1;
  return (product ^ (product >>> 15)) & HASH_MASK;
}

export function hashText(text: string): number {
  let hash = text.length;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME);
  return hash & HASH_MASK;
}

/** Takes the fingerprints of one side. */
export class Fingerprinter {
  private readonly hints = new Map<AttributeValue | Constant, number>();
  private readonly words = new Map<string, number>();

  constructor(
    private readonly translation: Translation,
    private readonly side: Side,
  ) {}

  take(operations: readonly Operation[]): Map<Operation, Fingerprint> {
    const prints = new Map<Operation, Fingerprint>();
    for (const op of operations) prints.set(op, this.start(op));
    for (const print of prints.values()) print.shape = this.shapeOf(print, prints);
    for (const print of prints.values()) {
      const { op, shape } = print;
      let own = shape;
      for (let index = 0; index < op.operandCount; index++) {
        const { definition } = op.operand(index);
        const used = definition === null ? undefined : prints.get(definition);
        if (used === undefined) continue;
        print.isLeaf = false;
        own = mix(own, used.shape);
        // A sum does not depend on the order of the users.
        used.surroundings = (used.surroundings + mix(shape, index)) & HASH_MASK;
      }
      print.surroundings = (print.surroundings + own) & HASH_MASK;
    }
    return prints;
  }

  private start(op: Operation): Fingerprint {
    const opcode = this.word(op.name);
    const name = this.translation.symbolOf(op) ?? op.soleResult?.name;
    let outline = opcode;
    if (op.soleResult !== null) outline = mix(outline, this.typeId(op.soleResult));
    else for (const result of op.results) outline = mix(outline, this.typeId(result));
    return {
      op,
      label: name === undefined ? undefined : mix(opcode, hashText(name)),
      outline,
      shape: 0,
      surroundings: 0,
      isLeaf: op.regions.length === 0 && op.isUsed,
      index: 0,
      partner: undefined,
    };
  }

  private typeId({ type }: Value): number {
    return (this.side === 'source' ? this.translation.type(type) : type).id;
  }

  private shapeOf({ op, outline }: Fingerprint, scope: ReadonlyMap<Operation, Fingerprint>): number {
    const list = op.attributeList;
    let attributes = 0;
    for (let index = 0; index < list.length; index += 2)
      attributes += mix(this.word(list[index] as string), this.hint(list[index + 1]));
    let shape = mix(mix(outline, attributes), op.successorCount);
    for (let index = 0; index < op.operandCount; index++) shape = mix(shape, this.operand(op.operand(index), scope));
    return shape;
  }

  private operand(value: Value, scope: ReadonlyMap<Operation, Fingerprint>): number {
    if (value.kind === 'constant') return this.hint(value as Constant);
    const { definition } = value;
    if (definition === null) return ANY_ARGUMENT;
    return scope.has(definition) ? ANY_LOCAL_RESULT : this.word(value.name ?? '');
  }

  private hint(part: AttributeValue | Constant): number {
    let hash = this.hints.get(part);
    if (hash === undefined) {
      hash = hashText(this.translation.hint(part, this.side));
      this.hints.set(part, hash);
    }
    return hash;
  }

  private word(text: string): number {
    let hash = this.words.get(text);
    if (hash === undefined) {
      hash = hashText(text);
      this.words.set(text, hash);
    }
    return hash;
  }
}

/** The blocks and operations in `root`, in program order, without the contents of isolated operations. */
export function scopeOf(root: Operation): { blocks: Block[]; operations: Operation[] } {
  const blocks: Block[] = [];
  const operations: Operation[] = [];
  const enter = (holder: Operation): void => {
    for (const region of holder.regions) {
      for (let block = region.first; block !== null; block = block.next) {
        blocks.push(block);
        for (let op = block.first; op !== null; op = op.next) {
          operations.push(op);
          if (op.regions.length > 0 && !op.traits.isolated) enter(op);
        }
      }
    }
  };
  enter(root);
  return { blocks, operations };
}
