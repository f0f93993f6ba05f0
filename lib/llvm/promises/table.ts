/*
 * What becomes of each kind of metadata, flag and attribute when its instruction is edited. docs/reference/promises.md explains the
 * columns. A promise that is wrongly kept is a miscompile, and one that is wrongly dropped is at worst a missed chance.
 */
import { POISON_FLAGS } from '../ir/opcodes.js';

/**
 * - `keep`, `drop`: the promise stays, or goes.
 * - `stop`: the edit may not be made.
 * - `renew`: it names a place, so it is made anew for the new one.
 * - `common`: it stays if both instructions make it, and otherwise goes.
 * - `same`: it stays if both instructions make it, and otherwise the edit may not be made.
 * - `call`, `choice`, `loop`: it passes to a replacement that makes the same call, decides by the same condition, or closes
 *   the same loop.
 */
export interface Rule {
  /** The instruction is hoisted, sunk or copied, so it may run where it did not. */
  readonly moved: 'keep' | 'drop' | 'renew' | 'stop';
  /** It takes the place of an equal instruction as well. */
  readonly merged: 'keep' | 'drop' | 'common' | 'same' | 'stop';
  /** It is in a body that is inlined. */
  readonly inlined: 'keep' | 'drop' | 'renew' | 'stop';
  /** It is the call that an inlined body replaces. */
  readonly expanded: 'drop' | 'stop';
  /** It gives way to another terminator, a branch becomes a select, or a call and an invoke become each other. */
  readonly replaced: 'keep' | 'drop' | 'call' | 'choice' | 'loop' | 'stop';
}

/** The rules for one family of promises. */
export interface Table {
  readonly known: ReadonlyMap<string, Rule>;
  readonly unknown: Rule;
}

type Fates = readonly [Rule['moved'], Rule['merged'], Rule['inlined'], Rule['expanded'], Rule['replaced']];

function ruleOf([moved, merged, inlined, expanded, replaced]: readonly [...Fates, ...unknown[]]): Rule {
  return { moved, merged, inlined, expanded, replaced };
}

function tableOf(unknown: Fates, rows: readonly (readonly [...Fates, kinds: string])[]): Table {
  const entries = rows.flatMap((row) => row[5].split(' ').map((kind) => [kind, ruleOf(row)] as const));
  return { known: new Map(entries), unknown: ruleOf(unknown) };
}

/** Metadata may always be dropped. */
// prettier-ignore
export const METADATA = tableOf(['drop', 'drop', 'drop', 'drop', 'drop'], [
  // moved  merged    inlined  expanded replaced
  // Where it is in the source.
  ['renew', 'keep',   'renew', 'drop', 'keep',   '!dbg'],
  ['keep',  'common', 'renew', 'drop', 'call',   '!DIAssignID'],
  // Notes that promise nothing of the program.
  ['keep',  'common', 'keep',  'drop', 'keep',   '!annotation !nosanitize !pcsections'],
  ['keep',  'common', 'keep',  'drop', 'call',   '!srcloc !heapallocsite !alloc_token !nontemporal !fpmath'],
  // A back end needs these.
  ['keep',  'same',   'keep',  'drop', 'call',   '!llvm.preserve.access.index !coro.outside.frame'],
  // To break one of these gives poison, which is harmless until it is used.
  ['keep',  'common', 'keep',  'drop', 'call',   '!range !nonnull !align !nofpclass'],
  // To break one of these is undefined behaviour, so they hold only where the instruction stood.
  ['drop',  'common', 'keep',  'drop', 'call',   '!noundef !dereferenceable !dereferenceable_or_null !nofree !captures'],
  ['drop',  'common', 'keep',  'drop', 'call',   '!tbaa !tbaa.struct !invariant.load !invariant.group !noalias.addrspace'],
  ['drop',  'common', 'keep',  'drop', 'call',   '!callees !callee_type !mmra'],
  // These speak of one run of their function, and would be false between two copies of its body.
  ['drop',  'common', 'drop',  'drop', 'call',   '!alias.scope !noalias !llvm.access.group !llvm.mem.parallel_loop_access'],
  ['drop',  'common', 'drop',  'drop', 'call',   '!callsite !memprof'],
  // These describe control flow.
  ['keep',  'common', 'keep',  'drop', 'choice', '!prof !unpredictable'],
  ['drop',  'common', 'keep',  'drop', 'drop',   '!make.implicit !irr_loop'],
  ['drop',  'common', 'renew', 'drop', 'loop',   '!llvm.loop'],
]);

/** The words that are written around an opcode. An unknown one may be needed. */
// prettier-ignore
export const FLAGS = tableOf(['stop', 'stop', 'stop', 'stop', 'stop'], [
  // moved  merged    inlined  expanded replaced
  // To break one of these gives poison. An invoke can have none.
  ['keep',  'common', 'keep',  'drop', 'drop',   POISON_FLAGS.join(' ')],
  // These make the instruction an event, or tie it to its place.
  ['stop',  'stop',   'keep',  'stop', 'stop',   'volatile atomic weak inalloca swifterror cleanup'],
  ['stop',  'stop',   'keep',  'stop', 'drop',   'unwindsToCaller'],
  ['stop',  'same',   'keep',  'stop', 'call',   'bundles'],
  // A tail call does not touch its caller's stack, which may hold more after inlining.
  ['drop',  'common', 'renew', 'drop', 'drop',   'tail'],
  ['keep',  'same',   'keep',  'drop', 'drop',   'notail'],
  ['stop',  'stop',   'stop',  'stop', 'stop',   'musttail'],
]);

/** The attributes of a call, of its result and of its arguments. An unknown one may be needed. */
// prettier-ignore
export const ATTRIBUTES = tableOf(['stop', 'same', 'stop', 'stop', 'stop'], [
  // moved  merged    inlined  expanded replaced
  // Facts about a value, which hold only where the call stood.
  ['drop',  'common', 'keep',  'drop', 'call',   'noundef nonnull range nofpclass dereferenceable dereferenceable_or_null'],
  ['drop',  'common', 'keep',  'drop', 'call',   'noalias nocapture captures returned initializes writable'],
  ['drop',  'common', 'keep',  'drop', 'call',   'dead_on_return dead_on_unwind'],
  // Facts about what the callee does, likewise.
  ['drop',  'common', 'keep',  'drop', 'call',   'nounwind willreturn noreturn mustprogress nofree nosync norecurse nocallback'],
  ['drop',  'common', 'keep',  'drop', 'call',   'memory readnone readonly writeonly argmemonly inaccessiblememonly'],
  ['drop',  'common', 'keep',  'drop', 'call',   'inaccessiblemem_or_argmemonly speculatable nocreateundeforpoison'],
  ['drop',  'common', 'keep',  'drop', 'call',   'nodivergencesource cold hot'],
  // How values are passed.
  ['keep',  'same',   'keep',  'drop', 'call',   'zeroext signext noext inreg byval byref sret align alignstack nest'],
  ['keep',  'same',   'keep',  'drop', 'call',   'swiftself swiftasync elementtype immarg'],
  ['stop',  'stop',   'keep',  'stop', 'call',   'inalloca preallocated swifterror'],
  // How the call is to be compiled.
  ['keep',  'same',   'keep',  'drop', 'call',   'alwaysinline inlinehint noinline optsize minsize optnone uwtable nonlazybind'],
  ['keep',  'same',   'keep',  'drop', 'call',   'builtin nobuiltin "no-builtins" "no-builtin-*" "trap-func-name" nocf_check'],
  ['keep',  'same',   'keep',  'drop', 'call',   'allocsize allockind allocalign allocptr "alloc-family" noredzone noimplicitfloat'],
  ['keep',  'same',   'keep',  'drop', 'call',   'coro_elide_safe "inline-remark" "vector-function-abi-variant"'],
  // It matters where, or how often, these calls are written.
  ['stop',  'stop',   'keep',  'drop', 'call',   'convergent strictfp'],
  ['keep',  'stop',   'keep',  'drop', 'call',   'nomerge'],
  ['stop',  'stop',   'stop',  'drop', 'call',   'noduplicate'],
  ['stop',  'stop',   'stop',  'stop', 'call',   'returns_twice'],
]);
