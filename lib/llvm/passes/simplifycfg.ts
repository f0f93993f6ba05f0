import type { Change } from '../../core/stream/change.js';
import type { Block } from '../../ir/block.js';
import { isIrChange } from '../../ir/changes/events.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import { visitorOfAffected } from '../../ir/passes/affected.js';
import type { Region } from '../../ir/region.js';
import { formSelects, formSwitch } from '../cfg/choices.js';
import { eraseUnreachableBlocks, foldBranch, foldInvoke, foldSwitch, trimUnreachable } from '../cfg/dead-ends.js';
import { foldPhis, mergeWithPredecessor, skipEmptyBlock, threadConstants } from '../cfg/joins.js';
import { LlvmFunction } from '../ir/globals.js';

type Rule = (block: Block) => void;

const RULES: readonly Rule[] = [
  foldBranch,
  foldSwitch,
  foldInvoke,
  foldPhis,
  mergeWithPredecessor,
  trimUnreachable,
  skipEmptyBlock,
  formSwitch,
  formSelects,
];

/** Simplifies control flow: it drops dead blocks and edges, merges and skips blocks, and forms selects and switches. */
export const simplifycfg: IrPass = {
  name: 'simplifycfg',
  description: 'drop dead blocks and edges, merge and skip blocks, form selects and switches',
  isTrusted: true,
  isRepeatable: true,

  run(unit, { context, recent }) {
    const [region] = unit.regions;
    // Threading changes which threads of a GPU meet where.
    const rules = LlvmFunction.of(unit)!.hasAttribute('convergent') ? RULES : [...RULES, threadConstants];
    const pending = new PendingBlocks(recent === undefined ? region.blocks : []);
    recent?.forEach(pending.hear);
    const subscription = context.changes$.subscribe(pending.hear);
    try {
      while (!pending.isEmpty) {
        const unreachable = eraseUnreachableBlocks(region);
        const round = pending.takeRound(region);
        // There, an instruction can be its own operand, and a rule could apply for ever.
        for (const block of unreachable) round.delete(block);
        for (const block of round) applyFirstRule(rules, block, pending);
      }
    } finally {
      subscription.unsubscribe();
    }
  },
};

function applyFirstRule(rules: readonly Rule[], block: Block, pending: PendingBlocks): void {
  if (block.erased || (block.previous !== null && !block.isUsed)) return;
  const before = pending.changeCount;
  for (let index = 0; index < rules.length && pending.changeCount === before; index++) rules[index](block);
}

/** The blocks that changes have touched since the last round began. */
class PendingBlocks {
  /** How many changes it has heard of. */
  changeCount = 0;
  private blocks: Set<Block>;

  constructor(blocks: readonly Block[]) {
    this.blocks = new Set(blocks);
  }

  get isEmpty(): boolean {
    return this.blocks.size === 0;
  }

  readonly hear = (change: Change): void => {
    this.changeCount++;
    if (!isIrChange(change)) return;
    this.addAffected(change);
    if (change.kind === 'move') return;
    if (change.target === 'successor') {
      this.add(change.from);
      this.add(change.to);
    } else if (change.target === 'operation') {
      const { from, node } = change;
      if (from !== null) this.add(from.parent);
      for (let index = 0; index < node.successorCount; index++) this.add(node.successor(index));
    }
  };

  /** Hands over those in the region. Whether a rule applies to a block also depends on the next, so predecessors come too. */
  takeRound(region: Region): Set<Block> {
    const round = new Set<Block>();
    for (const block of this.blocks) if (block.region === region) addWithPredecessors(block, round);
    this.blocks = new Set();
    return round;
  }

  private readonly addAffected = visitorOfAffected((op) => this.add(op.block));

  private add(block: Block | null): void {
    if (block !== null) this.blocks.add(block);
  }
}

function addWithPredecessors(block: Block, round: Set<Block>): void {
  for (let use = block.firstUse; use !== null; use = use.next) if (use.isEdge) round.add(use.user.block!);
  round.add(block);
}
