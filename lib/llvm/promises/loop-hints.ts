/* `!llvm.loop` hangs on a terminator, but speaks of every loop whose header that terminator jumps back to. */
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';

export function hasLoopHints(terminator: Operation): boolean {
  return terminator.attribute('!llvm.loop') !== undefined;
}

/** Puts the hints of `latch` on a new back edge of the same loop as well. */
export function copyLoopHints(latch: Operation, backEdge: Operation): void {
  backEdge.setAttribute('!llvm.loop', latch.attribute('!llvm.loop'));
}

/** Takes the hints off a terminator that will no longer close their loop. */
export function dropLoopHints(terminator: Operation): void {
  terminator.setAttribute('!llvm.loop', undefined);
}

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

/**
 * Prepares for the edges from `predecessor` to `skipped` to go straight on to `target`. If they become back edges, they take
 * the hints of the one that they stand for. Returns false, and changes nothing, if a loop would get the hints of another.
 */
export function carryLoopHints(predecessor: Block, skipped: Block, target: Block): boolean {
  const terminator = predecessor.last!;
  const hints = skipped.last!.attribute('!llvm.loop');
  if (hints === terminator.attribute('!llvm.loop')) return true;
  const headers = headersAmong([target, ...terminator.successors], predecessor);
  // If it is the header that is skipped, the edges were back edges of that same loop before.
  if (!headers.includes(target) || headers.includes(skipped)) return true;
  if (hasLoopHints(terminator) || headers.length > 1) return false;
  terminator.setAttribute('!llvm.loop', hints);
  return true;
}
