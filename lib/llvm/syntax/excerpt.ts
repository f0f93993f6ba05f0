/* How the printer writes a few of a module's globals as a module of their own, without copying them. */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { hasLocalLinkage, isDiscardable } from '../ir/globals.js';

export interface Excerpt {
  /** The globals that it defines, which are the module's own, and the declarations of all others that they name. */
  readonly members: readonly Operation[];
  /** The declaration that stands for each of those others. */
  readonly standIns: ReadonlyMap<Value, Operation>;
  /** The names under which members that have none are printed. Any other such member gets a number. */
  readonly names: ReadonlyMap<Value, string>;
  /** The private members that assembly names. Their linkage stays, since it is part of their symbols. */
  readonly keptPrivate: ReadonlySet<Operation>;
  /** Whether it is only to be compiled and measured, so that debug information is left out. */
  readonly isCodeOnly: boolean;
}

/** The attachments that can lead to debug information. */
export const DEBUG_ATTACHMENTS: ReadonlySet<string> = new Set(['!dbg', '!DIAssignID', '!llvm.loop', '!heapallocsite']);

/** The words in front of a global that an excerpt writes differently, by the attribute that each stands for. */
export function prefixesInExcerpt(
  global: Operation,
  { isCodeOnly, keptPrivate }: Excerpt,
): Map<string, string> | undefined {
  if (keptPrivate.has(global)) return undefined;
  // A code generator drops nothing, and where it puts a variable depends on its linkage.
  if (!isDiscardable(global) || (isCodeOnly && global.name === 'global')) return undefined;
  // A tool could drop a discardable definition as unused.
  const prefixes = new Map([['linkage', '']]);
  // Code must still reach it as it reaches what is local to its module.
  if (isCodeOnly && hasLocalLinkage(global)) prefixes.set('preemption', ' dso_local');
  return prefixes;
}
