import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Argument, Value } from '../value.js';
import { blocksOf, operationsIn } from '../walk.js';
import { Fingerprinter, hashText, mix, scopeOf, type Fingerprint } from './fingerprints.js';
import { isFree, Lists, pair, Votes } from './pairing.js';
import { commonSubsequence } from './sequences.js';
import type { Translation } from './translation.js';

type Prints = ReadonlyMap<Operation, Fingerprint>;

/**
 * Says which operation, block and argument of the target each one of the source is. Any answer would be correct, since
 * the edits make up every difference. A good answer makes them few.
 */
export class Matching {
  /** The target's operation for each one of the source that has one. */
  readonly operations = new Map<Operation, Operation>();
  /** Likewise for blocks and their arguments. */
  readonly nodes = new Map<Value | Block, Value | Block>();
  /** What the target has, and the source has not. The contents of an isolated operation are not listed beside it. */
  readonly surplus = { operations: [] as Operation[], blocks: [] as Block[], arguments: [] as Argument[] };

  private readonly taken = new Set<Value | Block>();
  private readonly targetFingerprinter: Fingerprinter;
  private readonly sourceFingerprinter: Fingerprinter;

  constructor(
    readonly target: Operation,
    readonly source: Operation,
    private readonly translation: Translation,
  ) {
    this.targetFingerprinter = new Fingerprinter(translation, 'target');
    this.sourceFingerprinter = new Fingerprinter(translation, 'source');
    this.operations.set(source, target);
    this.matchContents(target, source);
  }

  private matchContents(target: Operation, source: Operation): void {
    const old = scopeOf(target);
    const wanted = scopeOf(source);
    if (old.blocks.length === 0) return;
    const olds = this.targetFingerprinter.take(old.operations);
    const wanteds = this.sourceFingerprinter.take(wanted.operations);
    this.pairOperations(olds, wanteds);
    for (const { op, partner } of wanteds.values()) if (partner) this.operations.set(op, partner.op);
    for (const { op, partner } of olds.values()) if (!partner) this.surplus.operations.push(op);

    this.pairBlocks(old.blocks, wanted.blocks);
    this.pairArguments(wanted.blocks);
    for (const block of old.blocks) {
      if (!this.taken.has(block)) this.surplus.blocks.push(block);
      else for (const each of block.arguments) if (!this.taken.has(each)) this.surplus.arguments.push(each);
    }
    for (const { op, partner } of wanteds.values())
      if (partner && op.regions.length > 0 && op.traits.isolated) this.matchContents(partner.op, op);
  }

  /** Goes from the strongest evidence to the weakest. */
  private pairOperations(olds: Prints, wanteds: Prints): void {
    const all = new Lists([...olds.values()], [...wanteds.values()]);
    const isSymbol = ({ op, label }: Fingerprint): boolean =>
      label !== undefined && this.translation.symbolOf(op) !== undefined;
    all.pairUnique((print) => print.label);
    const symbols = all.filter(isSymbol);
    // Nested tables of symbols can each have the same name.
    symbols.pairInGaps((print) => print.label!);
    // Two symbols with different names are one only if it has been renamed, and is otherwise much the same.
    symbols.pairUnique((print) => mix(print.shape, hashOfContents(print.op)));

    const locals = all.filter((print) => !isSymbol(print));
    locals.pairIfEqual((print) => print.surroundings);
    const inner = locals.filter((print) => !print.isLeaf);
    inner.pairUnique((print) => print.surroundings);
    inner.pairInGaps((print) => print.surroundings);
    inner.pairNeighbours((print) => print.shape);
    inner.pairInGaps((print) => print.shape);
    pairByUsers(olds, wanteds, (old, wanted) => !isSymbol(old) && !isSymbol(wanted));
    locals.pairInGaps((print) => print.shape);
    locals.pairUnique((print) => print.shape);
    locals.pairInGaps((print) => print.outline);
  }

  private pairBlocks(olds: readonly Block[], wanteds: readonly Block[]): void {
    for (const block of wanteds) {
      const owner = block.previous === null ? this.operations.get(block.parent!) : undefined;
      const entry = owner?.regions[block.parent!.regions.indexOf(block.region!)].first;
      if (entry) this.link(entry, block);
    }
    const oldByName = byUniqueName(olds);
    const wantedByName = byUniqueName(wanteds);
    const byContents = new Votes<Block>();
    for (const block of wanteds) {
      const namesake = wantedByName.get(block.name) && oldByName.get(block.name);
      if (namesake) this.link(namesake, block);
      if (this.nodes.has(block)) continue;
      for (let op = block.first; op !== null; op = op.next) {
        const old = this.operations.get(op);
        if (old) byContents.add(old.block!, block);
      }
    }
    byContents.elect((old, wanted) => this.link(old, wanted));

    const oldsLeft = olds.filter((block) => !this.taken.has(block));
    const wantedsLeft = wanteds.filter((block) => !this.nodes.has(block));
    // What is left is paired if it follows the same block on both sides.
    const followers = new Map(oldsLeft.map((block) => [block.previous, block]));
    for (const block of wantedsLeft) {
      const previous = block.previous && (this.nodes.get(block.previous) as Block | undefined);
      const old = previous && followers.get(previous);
      if (old) this.link(old, block);
    }
  }

  private pairArguments(wanteds: readonly Block[]): void {
    for (const block of wanteds) {
      const olds = (this.nodes.get(block) as Block | undefined)?.arguments ?? [];
      if (olds.length === 0) continue;
      for (const wanted of block.arguments) {
        const namesake = wanted.name === undefined ? undefined : olds.find((old) => old.name === wanted.name);
        if (namesake) this.link(namesake, wanted);
      }
      if (olds.length !== block.arguments.length) this.pairArgumentsByUsers(olds, block.arguments);
      const left = olds.filter((each) => !this.taken.has(each));
      const right = block.arguments.filter((each) => !this.nodes.has(each));
      const oldTypes = left.map(({ type }) => type.id);
      const wantedTypes = right.map(({ type }) => this.translation.type(type).id);
      if (left.length === right.length) left.forEach((old, index) => this.link(old, right[index]));
      else for (const [old, wanted] of commonSubsequence(oldTypes, wantedTypes)) this.link(left[old], right[wanted]);
    }
  }

  private pairArgumentsByUsers(olds: readonly Argument[], wanteds: readonly Argument[]): void {
    const votes = new Votes<Value>();
    for (const wanted of wanteds) {
      for (const { user, index } of wanted.uses) {
        const old = this.operations.get(user)?.operands[index];
        if (olds.includes(old as Argument)) votes.add(old!, wanted);
      }
    }
    votes.elect((old, wanted) => this.link(old, wanted));
  }

  private link(old: Value | Block, wanted: Value | Block): void {
    if (this.taken.has(old) || this.nodes.has(wanted)) return;
    this.taken.add(old);
    this.nodes.set(wanted, old);
  }
}

/** A name that several blocks share, as clones do, says nothing of which is which. */
function byUniqueName(blocks: readonly Block[]): Map<string | undefined, Block | undefined> {
  const byName = new Map<string | undefined, Block | undefined>([[undefined, undefined]]);
  for (const block of blocks) byName.set(block.name, byName.has(block.name) ? undefined : block);
  return byName;
}

/** Pairs the operations that paired users have in the same place. */
function pairByUsers(olds: Prints, wanteds: Prints, mayPair: (old: Fingerprint, wanted: Fingerprint) => boolean): void {
  if (![...wanteds.values()].some(isFree) || ![...olds.values()].some(isFree)) return;
  const votes = new Votes<Fingerprint>();
  for (const { op, partner } of wanteds.values()) {
    if (partner?.op.operandCount !== op.operandCount) continue;
    for (let index = 0; index < op.operandCount; index++) {
      const wanted = wanteds.get(op.operand(index).definition!);
      const old = wanted && isFree(wanted) ? olds.get(partner.op.operand(index).definition!) : undefined;
      if (old && old.outline === wanted!.outline && mayPair(old, wanted!)) votes.add(old, wanted!);
    }
  }
  votes.elect(pair);
}

function hashOfContents(op: Operation): number {
  return operationsIn(blocksOf(op)).reduce((hash, each) => mix(hash, hashText(each.name)), 0);
}
