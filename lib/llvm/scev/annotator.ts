import { loopsOf } from '../../ir/analysis/loops.js';
import type { Operation } from '../../ir/operation.js';
import type { Annotator } from '../../ir/text/annotator.js';
import { typeOf } from '../ir/types.js';
import { ScalarEvolution } from './scalar-evolution.js';

/** Prints each instruction's closed form, and each loop's back-edge count. */
export function scalarEvolutionAnnotator(): Annotator {
  let current: ScalarEvolution | undefined;
  const evolutionIn = (op: Operation | null): ScalarEvolution | undefined => {
    if (op?.name !== 'function') return undefined;
    if (current?.op !== op) current = new ScalarEvolution(op);
    return current;
  };
  return {
    beforeBlock(block, spelling) {
      const evolution = evolutionIn(block.parent);
      const loop = evolution && loopsOf(block.region!).loopOf(block);
      if (loop?.header !== block) return undefined;
      const count = evolution!.backEdgeCount(loop);
      const text =
        count?.constant === undefined
          ? count?.toString((node) => spelling.nameOf(node))
          : BigInt.asUintN(count.width, count.constant);
      return `loop ${spelling.nameOf(block)}: back-edge count ${text ?? 'unknown'}`;
    },
    afterOperation(op, spelling) {
      const evolution = evolutionIn(op.parent);
      const [result] = op.results;
      const expression = result && evolution?.widthOf(typeOf(result)) ? evolution.of(result) : undefined;
      return expression?.value === result ? undefined : expression?.toString((node) => spelling.nameOf(node));
    },
  };
}
