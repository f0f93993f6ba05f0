import { Verifier, type DialectRules, type Problem, type Report } from '../../ir/analysis/verifier.js';
import type { Block } from '../../ir/block.js';
import { describe } from '../../ir/checks.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { startReading } from '../../ir/walk.js';
import { attributeOf } from '../ir/attributes.js';
import { isGlobal } from '../ir/constants.js';
import { isDebugRecord, llvm } from '../ir/dialect.js';
import { globalsUsedBy, GlobalVariable, hasModuleFlag, isDeclaration, linkageOf, LlvmFunction } from '../ir/globals.js';
import { MetadataNode } from '../ir/metadata.js';
import { PADS, TERMINATORS } from '../ir/opcodes.js';
import { typeOf } from '../ir/types.js';
import { whyBadAttribute, whyInvalid } from './instruction-rules.js';

/**
 * The problems of a module, or of one function; empty if it is valid. It checks links and use lists, terminators, operand
 * types, phis against predecessors, and dominance. It does not look into attributes, and of debug information it
 * checks only that no two functions share a subprogram.
 */
export function verify(op: Operation): Problem[] {
  startReading(op, llvm, 'verify() takes an operation of LLVM IR');
  const verifier = new Verifier(llvmRules).checkAll(op);
  if (op.name !== 'function' || !op.block?.holdsGlobals) return verifier.problems;
  const shared = new Verifier(llvmRules);
  shared.checkBlock(op.block);
  return [...verifier.problems, ...shared.problems.filter(({ node }) => node === op)];
}

export const llvmRules: DialectRules = {
  uniqueAttribute: '!dbg',

  checkOperation(op, report) {
    const isMember = MEMBERS.has(op.name);
    const cause = isMember ? whyBadMember(op) : whyBadOther(op);
    if (cause !== undefined) report(op, cause);
    if (op.block !== null && isMember !== op.block.holdsGlobals) {
      report(op, `it must be directly inside a ${isMember ? 'module' : 'function'}`);
    }
  },

  checkBlock(block, report) {
    if (block.holdsGlobals) checkSubprograms(block, report);
    if (block.parent!.name !== 'function') return;
    if (!block.last?.traits.terminator) report(block, 'it does not end in a terminator');
    if (block.previous !== null && block.arguments.length > 0) report(block, 'only the entry block can have arguments');
    let first = block.first?.name === 'phi' ? checkPhis(block, report) : block.first;
    while (first !== null && isDebugRecord(first)) first = first.next;
    for (let op = first; op !== null; op = op.next) {
      if (op.name === 'phi') report(op, 'phis must be at the start of their block');
      else if (MAY_BE_MISPLACED.has(op.name)) checkPlace(op, first!, report);
    }
    if (first !== null) checkUnwinding(block, first, report);
  },
};

/** The most predecessors that are matched with a phi's entries by searching. */
const MAX_MATCHED = 16;
const MEMBERS: ReadonlySet<string> = new Set(['function', 'global', 'alias', 'ifunc', 'metadata']);
const DECLARATION_LINKAGES: ReadonlySet<string> = new Set(['external', 'extern_weak']);
const MAY_BE_MISPLACED: ReadonlySet<string> = new Set([...TERMINATORS, ...PADS]);

/** `first` is the first operation of the block that is neither a phi nor a debug record. */
function checkPlace(op: Operation, first: Operation, report: Report): void {
  if (op.next !== null && TERMINATORS.has(op.name)) report(op, 'a terminator must be last in its block');
  else if (op !== first && PADS.has(op.name)) report(op, 'a pad must be first in its block, after the phis');
}

function whyBadOther(op: Operation): string | undefined {
  return op.name === 'module' ? whyBadModule(op) : whyInvalid(op);
}

function whyBadModule(op: Operation): string | undefined {
  const body = op.regions[0]?.first;
  return body?.holdsGlobals && body.next === null && op.block === null
    ? whyBadAttribute(op)
    : 'a module has one block, and is not nested';
}

function leadsToItself(alias: Operation): boolean {
  const reached = globalsUsedBy(alias);
  for (const each of reached) if (each.name === 'alias') globalsUsedBy(each).forEach((next) => reached.add(next));
  return reached.has(alias);
}

function whyBadMember(op: Operation): string | undefined {
  const local = op.operands.find((each) => each.kind !== 'constant' && !isGlobal(each));
  if (local !== undefined) return `${describe(local)} is not a constant`;
  if (op.name === 'metadata') return undefined;
  if (op.soleResult === null || typeOf(op.soleResult).kind !== 'pointer') return 'its one result must be a pointer';
  if (op.name === 'function' && (attributeOf(op, 'functionType')?.kind !== 'function' || op.regions.length !== 1)) {
    return 'it needs a functionType and one region';
  }
  if (op.name === 'function' && op.operandCount !== [op.attribute('operandRoles') ?? []].flat().length)
    return 'it needs one role for each operand';
  const variable = GlobalVariable.of(op);
  if (variable?.initializer && variable.initializer.type !== variable.valueType)
    return `its initializer must have type ${variable.valueType}`;
  if (!variable && op.name !== 'function' && op.operandCount !== 1) return 'it needs one operand';
  if (op.name === 'alias' && [...globalsUsedBy(op)].some(isDeclaration)) return 'it must point to a definition';
  if (op.name === 'alias' && leadsToItself(op)) return 'aliases cannot form a cycle';
  if (isDeclaration(op) && !DECLARATION_LINKAGES.has(linkageOf(op)))
    return `a declaration cannot have ${linkageOf(op)} linkage`;
  if (isDeclaration(op) && op.attribute('comdat') !== undefined) return 'a declaration cannot be in a comdat';
  return whyBadAttribute(op);
}

/** A distinct subprogram describes one function. Each function that shares one is reported. */
function checkSubprograms(body: Block, report: Report): void {
  // Without this flag LLVM discards debug information unread, so it accepts any.
  if (!hasModuleFlag(body.parent!, 'Debug Info Version')) return;
  const owners = new Map<MetadataNode, Operation>();
  for (let op = body.first; op !== null; op = op.next) {
    const subprogram = op.name === 'function' ? op.attribute('!dbg') : undefined;
    if (!(subprogram instanceof MetadataNode) || !subprogram.distinct) continue;
    const owner = owners.get(subprogram);
    owners.set(subprogram, op);
    if (owner === undefined) continue;
    report(owner, `its DISubprogram is also attached to ${describe(op)}`);
    report(op, `its DISubprogram is also attached to ${describe(owner)}`);
  }
}

/** Checks the phis that a block starts with, and returns what follows them. */
function checkPhis(block: Block, report: Report): Operation | null {
  const { predecessors } = block;
  let op = block.first;
  for (; op?.name === 'phi'; op = op.next)
    if (!listsEachOnce(op, predecessors)) checkPhi(op, countEach(predecessors), report);
  return op;
}

/** The common case, which needs no tables: a few different predecessors, each with one entry. */
function listsEachOnce(phi: Operation, predecessors: readonly Block[]): boolean {
  const count = predecessors.length;
  if (count !== phi.successorCount || count > MAX_MATCHED) return false;
  // Each entry marks the first predecessor that it names, by a bit.
  let matched = 0;
  for (let index = 0; index < count; index++) {
    const place = predecessors.indexOf(phi.successor(index));
    if (place >= 0) matched |= 1 << place;
  }
  return matched === (1 << count) - 1;
}

function countEach(blocks: readonly Block[]): Map<Block, number> {
  const counts = new Map<Block, number>();
  for (const block of blocks) counts.set(block, (counts.get(block) ?? 0) + 1);
  return counts;
}

function checkPhi(phi: Operation, edges: ReadonlyMap<Block, number>, report: Report): void {
  const { successors: blocks, operands } = phi;
  const entries = countEach(blocks);
  for (const [block, count] of edges) {
    const entryCount = entries.get(block) ?? 0;
    if (entryCount !== count)
      return report(phi, `it has ${entryCount} entries for the ${count} edges from ${describe(block)}`);
  }
  if (entries.size > edges.size)
    return report(phi, `${describe(blocks.find((each) => !edges.has(each))!)} is not a predecessor`);
  if (entries.size === blocks.length) return;
  const values = new Map<Block, Value>(blocks.map((block, index) => [block, operands[index]]));
  const torn = blocks.find((block, index) => values.get(block) !== operands[index]);
  if (torn) report(phi, `it has different values for ${describe(torn)}`);
}

/** Exceptions arrive at pads, and nothing else does. */
function checkUnwinding(block: Block, first: Operation, report: Report): void {
  const isPad = PADS.has(first.name);
  if (isPad && LlvmFunction.of(block.parent)!.personality === undefined)
    report(first, 'its function needs a personality');
  for (let use = block.firstUse; use !== null; use = use.next) {
    const { name } = use.user;
    if (use.role !== 'successor' || name === 'phi') continue;
    const unwinds = name === 'invoke' ? use.index === 1 : name === 'catchswitch' || name === 'cleanupret';
    if (unwinds === isPad) continue;
    const cause = isPad ? 'is a pad, which only unwinding reaches' : 'must start with a pad';
    report(use.user, `${describe(block)} ${cause}`);
  }
}
