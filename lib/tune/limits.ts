/* What `tune` leaves as it is, because other code depends on it in ways that the IR does not show. */
import type { Operation } from '../ir/operation.js';
import { blocksOf, operationsIn } from '../ir/walk.js';
import { globalsNamedIn, inlineAssemblyOf, mayDefineSymbol, moduleAssemblyOf } from '../llvm/analysis/assembly.js';
import { comdatOf, hasLocalLinkage, isDeclaration, linkageOf, LlvmFunction, membersOf } from '../llvm/ir/globals.js';
import { featuresOf, isX86_32 } from '../llvm/ir/target.js';
import { scalarOf, typeOf } from '../llvm/ir/types.js';
import { isOrdinary, returnsTwice } from './moves/random-edit.js';

/** The sections into which a compiler sorts ordinary code. */
const USUAL_SECTIONS = new Set<unknown>([undefined, '.text.startup', '.text.exit', '.text.hot', '.text.unlikely']);

/** Whether the linker may take another file's copy in place of this one, as it may for an inline function of C++. */
export function isShared(fn: Operation): boolean {
  return comdatOf(fn) !== undefined || !(hasLocalLinkage(fn) || linkageOf(fn) === 'external');
}

/** The limits for one search of a module. No move brings about a reason for one, so they are worked out once. */
export class Limits {
  private readonly reasons = new Map<Operation, string>();
  private readonly namedInAssembly: ReadonlySet<Operation>;

  constructor(module: Operation) {
    const members = membersOf(module);
    const assembly = [...moduleAssemblyOf(module), ...members.flatMap(inlineAssemblyOf)];
    this.namedInAssembly = new Set(globalsNamedIn(assembly, module));
    for (const op of members) {
      const reason = op.name === 'function' && !isDeclaration(op) ? whyDelicate(op) : undefined;
      if (reason !== undefined) this.leaveAlone(op, reason);
    }
  }

  leaveAlone(fn: Operation, reason: string): void {
    this.reasons.set(fn, reason);
  }

  /** Why no move may edit a function or copy its code, if none may. */
  whyLeftAlone(fn: Operation): string | undefined {
    return this.reasons.get(fn);
  }

  /** Whether a global is this module's own business, so that it may go once the IR has no use for it. */
  mayErase(global: Operation): boolean {
    if (this.namedInAssembly.has(global) || global.attribute('section') !== undefined) return false;
    const isOwn = hasLocalLinkage(global) && !isShared(global);
    return isOwn || isDeclaration(global) || linkageOf(global) === 'available_externally';
  }
}

function whyDelicate(fn: Operation): string | undefined {
  const instructions = operationsIn(blocksOf(fn));
  if (LlvmFunction.of(fn)!.hasAttribute('optnone')) return 'marked optnone';
  if (!isOrdinary(fn) || instructions.some(returnsTwice)) return 'whose frame other code depends on';
  if (instructions.some(mayDefineSymbol)) return 'whose assembly may define a symbol';
  // Code that runs from RAM, or before it is relocated, may be unable to read the tables that llc could make for it.
  if (!USUAL_SECTIONS.has(fn.attribute('section'))) return 'which has a section of its own';
  if (usesX87(fn) && instructions.some(isFloatArithmetic)) return 'whose rounding depends on which values are spilt';
  return undefined;
}

/** The x87 computes with more precision than it stores. */
function usesX87(fn: Operation): boolean {
  return isX86_32(fn.parent!) && !featuresOf(fn).includes('+sse2');
}

function isFloatArithmetic(op: Operation): boolean {
  return op.name !== 'load' && op.soleResult !== null && scalarOf(typeOf(op.soleResult)).kind === 'float';
}
