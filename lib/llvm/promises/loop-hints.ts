/* `!llvm.loop` hangs on a terminator, but speaks of every loop whose header that terminator jumps back to. */
import { dominatorsOf } from '../../analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';

/** Those of `targets` that head a loop around `block`, so that an edge from it to them is a back edge. */
export function headersAmong(targets: readonly Block[], block: Block): Block[] {
  const tree = dominatorsOf(block.region!);
  return targets.filter((target) => tree.dominates(target, block));
}

/** Whether `replacement`, in the place of `old`, would close a loop, and none that `old` does not close. */
export function closesSameLoops(old: Operation, replacement: Operation): boolean {
  const headers = headersAmong(replacement.successors, old.block!);
  return headers.length > 0 && headers.every((header) => old.successors.includes(header));
}
