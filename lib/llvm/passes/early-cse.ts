import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { IrPass } from '../../ir/language/ir-program.js';
import type { Operation } from '../../ir/operation.js';
import { mergeEqual, replaceByEqual, type Equivalence } from '../../ir/passes/cse.js';
import { rewriteAfter } from '../../ir/passes/rewriter.js';
import { isLifetimeMarker, mayOverlap, mayWriteMemory, underlyingObject } from '../analysis/effects.js';
import { solePredecessorOf } from '../cfg/edges.js';
import { attributeOf } from '../ir/attributes.js';
import { Constants } from '../ir/constants.js';
import { ConditionalBranch, MemoryAccess } from '../ir/instructions.js';
import { isEquality } from '../ir/integer-semantics.js';
import { COMMUTATIVE } from '../ir/opcodes.js';
import { holdsClaims } from '../promises/claims.js';
import { promises } from '../promises/promises.js';

/** How many instructions back a load or a store looks. */
const REACH = 100;

const EQUIVALENCE: Equivalence = {
  ignores: (name, op) => holdsClaims(op, name),
  isCommutative: (op) => COMMUTATIVE.has(op.name) || (op.name === 'icmp' && isEquality(attributeOf(op, 'predicate')!)),
  allows: promises.allowMerge,
  merge: promises.forMerge,
};

/** The instruction that always runs just before `op`, if there is one. */
function before(op: Operation): Operation | null {
  return op.previous ?? solePredecessorOf(op.block!)?.last ?? null;
}

/** An earlier load or store of the same place and type, with nothing since that may have written there. */
function earlierAccess(access: MemoryAccess): MemoryAccess | undefined {
  const { pointer, type } = access;
  let left = REACH;
  for (let op = before(access.op); op !== null && op !== access.op && left > 0; op = before(op)) {
    const { debug, pure } = op.traits;
    if (!debug) left--;
    if (debug || (pure && op.name !== 'call')) continue;
    const other = MemoryAccess.of(op);
    if (other?.isSimple) {
      if (other.pointer === pointer && other.type === type) return other;
      if (other.isStore && mayOverlap(other, access)) return undefined;
    } else if (isLifetimeMarker(op)) {
      const marked = underlyingObject(op.operand(op.operandCount - 2));
      // A pointer from elsewhere may reach the object, but reading it across a marker gives undef, which anything refines.
      if (marked === underlyingObject(pointer) || access.isStore) return undefined;
    } else if (mayWriteMemory(op)) return undefined;
  }
  return undefined;
}

function reuseMemory(op: Operation): void {
  const access = MemoryAccess.of(op);
  if (!access?.isSimple) return;
  const earlier = earlierAccess(access);
  // In unreachable code, a store can come before the load whose result it stores.
  if (earlier === undefined || earlier.value.definition === op) return;
  if (access.isStore) reuseStore(access, earlier);
  else if (earlier.isStore) op.replaceWith(earlier.value);
  else if (promises.allowMerge(earlier.op, op)) replaceByEqual(op, earlier.op, EQUIVALENCE);
}

function reuseStore({ op, value }: MemoryAccess, earlier: MemoryAccess): void {
  if (earlier.value !== value) {
    if (earlier.isStore && followsUnseen(op, earlier.op)) earlier.op.erase();
  } else if (earlier.isStore) {
    if (promises.allowMerge(earlier.op, op)) replaceByEqual(op, earlier.op, EQUIVALENCE);
  } else if (earlier.op.attribute('!tbaa') === op.attribute('!tbaa')) {
    // With another tag, putting back what was loaded would change the type that the memory has.
    op.erase();
  }
}

/** Whether `op` follows `earlier` in its block, with nothing between them that could read memory or leave. */
function followsUnseen(op: Operation, earlier: Operation): boolean {
  let between = op.previous;
  while (between?.traits.pure || between?.traits.debug) between = between.previous;
  return between === earlier;
}

/** Beyond a branch, its condition is known. */
function learnCondition(op: Operation): void {
  if ((op.name !== 'br' && op.name !== 'select') || op.operandCount === 0) return;
  for (let use = op.operand(0).firstUse; use !== null; use = use.next) {
    const branch = use.user === op ? undefined : ConditionalBranch.of(use.user);
    const known = branch && outcomeAt(op.block!, branch);
    if (known !== undefined) return op.setOperand(0, Constants.of(op.context).boolean(known));
  }
}

/** What the condition of a branch was, if only one of its sides leads to `block`. */
function outcomeAt(block: Block, { op, whenTrue, whenFalse }: ConditionalBranch): boolean | undefined {
  if (whenTrue === whenFalse) return undefined;
  const tree = dominatorsOf(block.region!);
  if (!tree.isReachable(block)) return undefined;
  if (tree.edgeDominates(op.block!, whenTrue, block)) return true;
  return tree.edgeDominates(op.block!, whenFalse, block) ? false : undefined;
}

/** Merges equal instructions, reuses loads and stores, and drops stores that are overwritten at once. */
export const earlyCse: IrPass = {
  name: 'early-cse',
  description: 'merge equal instructions, and reuse loads, stores and branch conditions',
  isTrusted: true,
  isRepeatable: true,
  run(unit, { recent }) {
    const merge = mergeEqual(EQUIVALENCE, { seesEverything: recent === undefined });
    return rewriteAfter(unit, recent, [merge, reuseMemory, learnCondition]);
  },
};
