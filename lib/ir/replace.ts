import type { Block } from './block.js';
import { checkInsertion } from './changes/operation-changes.js';
import { ReplaceUses } from './changes/replace-uses.js';
import {
  checkAlive,
  checkAttached,
  checkReplacement,
  clashingName,
  describe,
  hasReferences,
  refuse,
} from './checks.js';
import { checkContentsErasable } from './erase.js';
import type { Operation } from './operation.js';
import type { Use } from './use.js';
import type { Constant, Value } from './value.js';

const ACTION = 'replace the uses of';

export function replaceUses(
  from: Value | Block,
  to: Value | Block,
  predicate: ((use: Use) => boolean) | undefined,
): void {
  if (from.kind === 'constant') refuse('invalid-argument', ACTION, from, 'a constant has no use list');
  checkReplacement(from, ACTION, from, to);
  if (from._firstUse === null || from === to) return;
  const isPlain = predicate === undefined && !hasReferences(to) && hasOnlyDirectUses(from);
  if (isPlain) from.context.commit(ReplaceUses.all(from, to));
  else replaceChosen(from, to, predicate);
}

/** Whether none of the uses is inside a constant or debug information. */
function hasOnlyDirectUses(value: Value | Block): boolean {
  for (let use = value._firstUse; use !== null; use = use._next) {
    if (!use._isDirect) return false;
  }
  return true;
}

function replaceChosen(from: Value | Block, to: Value | Block, predicate: ((use: Use) => boolean) | undefined): void {
  const { context } = from;
  const chosen = predicate ? context.reading(() => from.uses.filter((use) => predicate(use))) : from.uses;
  context.batch(planReplacement(from, to, chosen));
}

/**
 * Checks a replacement, and returns the function that makes it. Plain uses move in one change; each operand that is, or
 * is to become, a constant with references is set by itself.
 */
export function planReplacement(from: Value | Block, to: Value | Block, uses: readonly Use[]): () => void {
  const isPlain = (use: Use): boolean => use._isDirect && !hasReferences(to);
  const plain = uses.filter(isPlain);
  const rebuilt = uses.filter((use) => !isPlain(use));
  const substitutes = new Map<Constant, Value>();
  const operandFor = (use: Use): Value => {
    if (use._isDirect) return to as Value;
    const constant = use.user.operand(use.index) as Constant;
    const substitute = substitutes.get(constant) ?? constant._substitute((each) => (each === from ? to : each));
    substitutes.set(constant, substitute);
    return substitute;
  };
  // Rebuilding is what can be refused. It is asked for again later, since the same operand may be rebuilt before then.
  rebuilt.forEach(operandFor);
  return () => {
    if (from === to) return;
    if (plain.length > 0) from.context.commit(ReplaceUses.some(from, to, plain));
    for (const use of rebuilt) use.user.setOperand(use.index, operandFor(use));
  };
}

export function replaceOperation(op: Operation, replacement: Operation | Value | readonly Value[]): void {
  checkAlive(op, 'replace');
  const newcomer = isOperation(replacement) ? replacement : undefined;
  const values = newcomer?.results ?? ([replacement].flat() as Value[]);
  const { results } = op;
  if (values.length !== results.length) {
    refuse(
      'type-mismatch',
      'replace',
      op,
      `it has ${results.length} results, and the replacement has ${values.length}`,
    );
  }
  results.forEach((result, index) => checkReplacement(op, 'replace', result, values[index]));
  checkOutlives(op, values, newcomer);
  const inserts = newcomer !== undefined && newcomer._block === null;
  if (inserts) {
    checkAttached(op, op._block, 'replace');
    // It may take over the name of the global that it replaces.
    checkInsertion(newcomer, op._block!, op._result?._name);
  }
  checkContentsErasable(op);
  const plans = results.map((result, index) => planReplacement(result, values[index], result.uses));

  op.context.batch(() => {
    if (inserts) {
      if (clashingName(newcomer, op._block!) !== undefined) op.result.setName(undefined);
      newcomer.insertBefore(op);
    }
    for (const plan of plans) plan();
    op.erase();
  });
}

function isOperation(replacement: unknown): replacement is Operation {
  return (replacement as Partial<Operation> | undefined)?.kind === 'operation';
}

/** Refuses a replacement that would be erased with `op`, or that uses something which would. */
function checkOutlives(op: Operation, values: readonly Value[], newcomer: Operation | undefined): void {
  const needed = [...values, ...(newcomer?.operands ?? [])].flatMap((value) =>
    value.kind === 'constant' ? (value as Constant).references : value,
  );
  const lost = needed.find((each) => op.contains(holderOf(each)));
  if (lost) refuse('in-use', 'replace', op, `the replacement needs ${describe(lost)}`);
  if (newcomer && op.contains(newcomer)) refuse('in-use', 'replace', op, `the replacement needs ${describe(newcomer)}`);
}

/** The operation that defines a result, or whose region holds a block or an argument. */
function holderOf(node: Value | Block): Operation | null {
  if (node.kind === 'block') return node.parent;
  return node.definition ?? node.block?.parent ?? null;
}
