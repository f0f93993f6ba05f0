/*
 * The checks that edits make before they change anything. Each passes in a few instructions, and leaves the wording of
 * its refusal to another function, so that the engine can inline it.
 */
import type { Context } from '../core/stream/context.js';
import { EditError, type EditErrorCode } from '../core/stream/edit-error.js';
import type { Block } from './block.js';
import type { Operation } from './operation.js';
import type { Constant, Value } from './value.js';

type Node = Operation | Block | Value;

/** How Node.js asks an object to show itself; without it, logging one node prints the whole module. */
export const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** A short name for messages, such as `'add' %sum in @main`. */
export function describe(node: Node): string {
  if (node.kind === 'constant') return String(node);
  if (node.kind === 'block') return `block${nameOf(node)}${whereIs(node)}`;
  if (node.kind === 'operation') {
    const resultName = node._result === null ? '' : nameOf(node._result);
    return `'${node.name}'${resultName}${whereIs(node._block)}`;
  }
  const { definition, block } = node;
  return definition ? `the result of ${describe(definition)}` : `argument${nameOf(node)}${whereIs(block)}`;
}

function nameOf(node: Value | Block): string {
  if (node._name === undefined) return '';
  const isGlobal = node.kind === 'result' && node.block?.holdsGlobals;
  return ` ${isGlobal ? '@' : '%'}${node._name}`;
}

function whereIs(block: Block | null): string {
  const name = block?.parent?._result?._name;
  return name === undefined ? '' : ` in @${name}`;
}

export function refuse(code: EditErrorCode, action: string, subject: Node, cause: string): never {
  throw new EditError(code, `cannot ${action} ${describe(subject)}: ${cause}`, subject);
}

export function checkAlive(subject: Node, action: string): void {
  if (subject._erased) refuse('erased', action, subject, 'it has been erased');
}

export function checkAttached(subject: Node, parent: object | null, action: string): void {
  if (parent === null) refuseDetached(subject, action);
}

function refuseDetached(subject: Node, action: string): never {
  checkAlive(subject, action);
  refuse('detached', action, subject, 'it is detached');
}

export function checkDetached(subject: Node, parent: object | null, action: string): void {
  checkAlive(subject, action);
  if (parent !== null) refuse('attached', action, subject, 'it is attached already; move it instead');
}

export function checkIndex(subject: Node, action: string, index: number, count: number): void {
  const isInRange = index >= 0 && index < count && Number.isInteger(index);
  if (!isInRange) refuseIndex(subject, action, index, count);
}

function refuseIndex(subject: Node, action: string, index: number, count: number): never {
  const range = count === 0 ? 'there are none' : `0 to ${count - 1}`;
  refuse('out-of-range', action, subject, `index ${index} is out of range (${range})`);
}

/** Checks that `other`, which an edit of `subject` names, is the right sort of node, alive, and of the same context. */
export function checkPartner(subject: Node, action: string, other: Node, sort: 'operation' | 'block' | 'value'): void {
  const kind = (other as Node | null | undefined)?.kind;
  const isValue = kind === 'result' || kind === 'argument' || kind === 'constant';
  const isRightSort = sort === 'value' ? isValue : kind === sort;
  if (!isRightSort) {
    const expected = sort === 'operation' ? 'an operation' : `a ${sort}`;
    refuse('invalid-argument', action, subject, `expected ${expected}, not ${kind ? describe(other) : String(other)}`);
  }
  checkContext(subject, action, other);
  const erased = findErased(other);
  if (erased) refuse('erased', action, subject, `${describe(erased)} has been erased`);
}

export function checkContext(subject: Node, action: string, other: { readonly context: Context }): void {
  if (other.context !== subject.context)
    refuse('foreign-context', action, subject, `${String(other)} belongs to another context`);
}

/** Checks that `replacement` can stand where `current` does. */
export function checkReplacement(
  subject: Node,
  action: string,
  current: Value | Block,
  replacement: Value | Block,
): void {
  if (current.kind === 'block') return checkPartner(subject, action, replacement, 'block');
  const value = replacement as Value;
  // Types are interned in their context, so an equal type vouches for the context too.
  if (value?._type !== current._type || isErased(value)) refuseReplacement(subject, action, current, value);
}

function refuseReplacement(subject: Node, action: string, current: Value, replacement: Value): never {
  checkPartner(subject, action, replacement, 'value');
  refuse('type-mismatch', action, subject, `the replacement has type ${replacement._type}, not ${current._type}`);
}

/** Whether `findErased` would find anything. This is for the hot paths, which see only values. */
export function isErased(value: Value): boolean {
  return value.kind === 'constant' ? hasReferences(value) && findErased(value) !== undefined : value._erased;
}

/** Whether it is a constant with values or blocks inside, such as the address of a global plus an offset. */
export function hasReferences(value: Value | Block): boolean {
  return value.kind === 'constant' && (value as Constant).references.length > 0;
}

/** The node itself if it is erased, or else an erased node inside it. */
export function findErased(node: Node): Node | undefined {
  if (node._erased) return node;
  if (node.kind !== 'constant') return undefined;
  return (node as Constant).references.find((each) => each._erased);
}

/** The name of `op`'s result, if another global of `block` has it. */
export function clashingName(op: Operation, block: Block): string | undefined {
  const name = op._result?._name;
  if (block._symbols === null || name === undefined) return undefined;
  const holder = block._symbols.get(name);
  return holder === undefined || holder === op ? undefined : name;
}
