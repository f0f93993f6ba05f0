import type { Block } from '../../ir/block.js';
import { isIrChange } from '../../ir/changes/events.js';
import type { Operation } from '../../ir/operation.js';
import type { Change } from '../../stream/change.js';
import { forEachAffected } from '../../transforms/affected.js';
import type { IrPass } from '../../transforms/ir-program.js';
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

  run(unit, { context, recent }) {
    const [region] = unit.regions;
    // Threading changes which threads of a GPU meet where.
    const rules = LlvmFunction.of(unit)!.hasAttribute('convergent') ? RULES : [...RULES, threadConstants];
    let pending = new Set(recent === undefined ? region.blocks : []);
    let changeCount = 0;
    const addBlock = (block: Block | null | undefined): void => {
      if (block) pending.add(block);
    };
    const addBlockOf = (op: Operation): void => addBlock(op.block);
    const note = (change: Change): void => {
      changeCount++;
      forEachAffected(change, addBlockOf);
      if (change.kind === 'move' || !isIrChange(change)) return;
      if (change.target === 'successor') {
        addBlock(change.from);
        addBlock(change.to);
      } else if (change.target === 'operation') {
        addBlock(change.from?.parent);
        change.node.successors.forEach(addBlock);
      }
    };
    recent?.forEach(note);

    const subscription = context.changes$.subscribe(note);
    try {
      while (pending.size > 0) {
        const unreachable = eraseUnreachableBlocks(region);
        // Whether a rule applies to a block also depends on the blocks that follow it.
        const round = new Set<Block>();
        for (const block of pending) {
          if (block.region !== region) continue;
          for (const predecessor of block.predecessors) round.add(predecessor);
          round.add(block);
        }
        // There, an instruction can be its own operand, and a rule could apply for ever.
        for (const block of unreachable) round.delete(block);
        pending = new Set();
        for (const block of round) {
          const before = changeCount;
          if (block.erased || (block.previous !== null && !block.isUsed)) continue;
          for (let index = 0; index < rules.length && changeCount === before; index++) rules[index](block);
        }
      }
    } finally {
      subscription.unsubscribe();
    }
  },
};
