import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';
import { EditError } from '../core/stream/edit-error.js';
import { Tracker } from '../core/tracker/tracker.js';
import { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import type { Type } from '../ir/type.js';
import type { Argument, Value } from '../ir/value.js';
import { blocksOf, operationsIn } from '../ir/walk.js';

/** One edit that fits any IR: each number picks among what is there when the edit is made, modulo its count. */
export interface Edit {
  /** What it does, such as `setOperand`. Where it does that is settled only when it is applied. */
  readonly kind: EditKind;
  /** @internal */
  readonly picks: Picks;
}

type Picks = readonly [number, number, number];
type Removable = Operation | Block | Argument;

/**
 * What an `Edit` does.
 * @useDeclaredType
 */
export type EditKind = keyof typeof EDITS;

/** Thrown when there is nothing to pick from, which makes the edit a no-op. */
const NOTHING = Symbol('nothing to pick');

function pick<T>(items: readonly T[], index: number): T {
  if (items.length === 0) throw NOTHING;
  return items[index % items.length];
}

/** The first item that passes, going round from `index`. In a large function, that is far less work than a filter. */
function pickWhere<T>(items: readonly T[], index: number, test: (item: T) => boolean): T {
  for (let at = index; at < index + items.length; at++) if (test(pick(items, at))) return pick(items, at);
  throw NOTHING;
}

/** What one edit can choose from. Its later picks stay in the function of its first, where they are likely to fit. */
class Choices {
  readonly all: Operation[];

  constructor(
    readonly root: Operation,
    readonly detached: Removable[],
    readonly picks: Picks,
  ) {
    this.all = operationsIn(blocksOf(root));
  }

  /** The picked operation among those that pass a test. */
  where(test: (op: Operation) => boolean): Operation {
    return pickWhere(this.all, this.picks[0], test);
  }

  get argument(): Argument {
    const blocks = [this.root, ...this.all].filter((op) => op.regions.length > 0).flatMap(blocksOf);
    const candidates = blocks.flatMap((block) => block.arguments);
    return pick(candidates, this.picks[0]);
  }

  get usedValue(): Value {
    return pick(this.where((op) => op.operands.some(isVariable)).operands.filter(isVariable), this.picks[2]);
  }

  near(block: Block | null): Operation[] {
    const region = block?.region;
    const spansRoot = region?.parent === this.root && this.root.regions.length === 1;
    return !region || spansRoot ? this.all : operationsIn(region.blocks);
  }

  otherOperation(block: Block | null): Operation {
    return pick(this.near(block), this.picks[1]);
  }

  otherBlock(block: Block | null): Block {
    return pick(block?.region?.blocks ?? [], this.picks[1]);
  }

  /** An argument of `block`, or a result or an operand of an operation near it. */
  value(block: Block | null, type?: Type): Value {
    const fitting = (holder: Operation | Block): Value[] =>
      (holder.kind === 'block' ? holder.arguments : [...holder.results, ...holder.operands]).filter(
        (each) => type === undefined || each.type === type,
      );
    const holders: readonly (Operation | Block)[] = block ? [block, ...this.near(block)] : this.all;
    const holder = pickWhere(holders, this.picks[1], (each) => fitting(each).length > 0);
    return pick(fitting(holder), Math.floor(this.picks[1] / holders.length));
  }

  like(value: Value, block: Block | null): Value {
    return this.value(block, value.type);
  }

  /** Something that an earlier edit removed. A revert may have put it back since, which makes the handle stale. */
  removed<Kind extends Removable['kind']>(kind: Kind): Extract<Removable, { kind: Kind }> {
    const candidates = this.detached.filter((each) => each.kind === kind);
    return pick(candidates, this.picks[2]) as Extract<Removable, { kind: Kind }>;
  }

  remove(node: Removable): void {
    this.detached.push(node);
    node.remove();
  }

  /** A number below `count`. */
  below(count: number): number {
    if (count === 0) throw NOTHING;
    return this.picks[2] % count;
  }

  get name(): string | undefined {
    return pick([undefined, 'x', 'y', 'x.1', 'two words'], this.picks[2]);
  }
}

const isVariable = (value: Value): boolean => value.kind !== 'constant';
const hasOperands = (op: Operation): boolean => op.operandCount > 0;
const hasSuccessors = (op: Operation): boolean => op.successorCount > 0;
const hasResult = (op: Operation): boolean => op.resultCount > 0;

type Editor = (choices: Choices) => void;
type EditorOf<Node> = (node: Node, choices: Choices) => void;

function withOperation(test: (op: Operation) => boolean, edit: EditorOf<Operation>): Editor {
  return (choices) => edit(choices.where(test), choices);
}

const anyOperation = (edit: EditorOf<Operation>): Editor => withOperation(() => true, edit);

function anyBlock(edit: EditorOf<Block>): Editor {
  return (choices) => edit(choices.where((op) => !op.block!.holdsGlobals).block!, choices);
}

/** Edits shrink towards the top of this table. */
const EDITS = {
  moveOperation: anyOperation((op, choices) => op.moveBefore(choices.otherOperation(op.block))),
  moveOperationToEnd: anyOperation((op, choices) => op.moveToEnd(choices.otherBlock(op.block))),
  setOperand: withOperation(hasOperands, (op, choices) => {
    const index = choices.below(op.operandCount);
    op.setOperand(index, choices.like(op.operand(index), op.block));
  }),
  removeOperation: anyOperation((op, choices) => choices.remove(op)),
  reinsertOperation: anyOperation((op, choices) => choices.removed('operation').insertBefore(op)),
  eraseOperation: anyOperation((op) => op.erase()),
  eraseRemoved: (choices: Choices): void => pick(choices.detached, choices.picks[0]).erase(),
  editRemoved(choices: Choices): void {
    const op = choices.removed('operation');
    const index = choices.below(op.operandCount);
    op.setOperand(index, choices.like(op.operand(index), null));
  },
  replaceOperation: withOperation(hasResult, (op, choices) =>
    op.replaceWith(op.results.map((each) => choices.like(each, op.block))),
  ),
  cloneOperation: anyOperation((op) => {
    const copy = op.clone();
    op.context.batch(() => {
      if (op.block!.holdsGlobals) copy.results[0]?.setName(undefined);
      copy.insertAfter(op);
    });
  }),
  replaceUses(choices: Choices): void {
    const value = choices.usedValue;
    value.replaceAllUsesWith(choices.like(value, value.block));
  },
  replaceSomeUses(choices: Choices): void {
    const value = choices.usedValue;
    let count = choices.picks[2];
    value.replaceUsesWithIf(choices.like(value, value.block), () => count++ % 2 === 0);
  },
  insertOperand: anyOperation((op, choices) =>
    op.insertOperand(choices.below(op.operandCount + 1), choices.value(op.block)),
  ),
  removeOperand: withOperation(hasOperands, (op, choices) => op.removeOperand(choices.below(op.operandCount))),
  setSuccessor: withOperation(hasSuccessors, (op, choices) =>
    op.setSuccessor(choices.below(op.successorCount), choices.otherBlock(op.block)),
  ),
  insertSuccessor: withOperation(hasSuccessors, (op, choices) =>
    op.insertSuccessor(choices.below(op.successorCount + 1), choices.otherBlock(op.block)),
  ),
  removeSuccessor: withOperation(hasSuccessors, (op, choices) => op.removeSuccessor(choices.below(op.successorCount))),
  renameValue: withOperation(hasResult, (op, choices) => op.results[0].setName(choices.name)),
  retypeValue: withOperation(hasResult, (op, choices) => op.results[0].setType(choices.value(op.block).type)),
  setFlag: anyOperation((op, choices) =>
    op.setAttribute(pick(['nsw', 'nuw', 'exact', 'volatile'], choices.picks[2]), true),
  ),
  copyAttribute: anyOperation((op, choices) =>
    op.setAttribute(...pick([...choices.otherOperation(op.block).attributes], choices.picks[2])),
  ),
  removeAttribute: anyOperation((op, choices) =>
    op.setAttribute(pick([...op.attributes.keys()], choices.picks[2]), undefined),
  ),

  insertBlock: anyBlock((block, choices) => new Block(block.context, { name: choices.name }).insertAfter(block)),
  moveBlock: anyBlock((block, choices) => block.moveAfter(choices.otherBlock(block))),
  removeBlock: anyBlock((block, choices) => choices.remove(block)),
  reinsertBlock: anyBlock((block, choices) => choices.removed('block').insertBefore(block)),
  eraseBlock: anyBlock((block) => block.erase()),
  cloneBlock: anyBlock((block) => block.clone().insertAfter(block)),
  renameBlock: anyBlock((block, choices) => block.setName(choices.name)),
  replaceBlockUses: anyBlock((block, choices) => block.replaceAllUsesWith(choices.otherBlock(block))),
  splitBlock: anyOperation((op) => void op.block!.splitBefore(op)),
  mergeBlock: anyBlock((block) => block.mergeIntoPredecessor()),

  addArgument: anyBlock(
    (block, choices) => void block.addArgument(choices.value(block).type, choices.below(block.arguments.length + 1)),
  ),
  moveArgument({ argument, picks }: Choices): void {
    argument.moveTo(argument.block!, picks[1] % argument.block!.arguments.length);
  },
  removeArgument: (choices: Choices): void => choices.remove(choices.argument),
  reinsertArgument: anyBlock((block, choices) => choices.removed('argument').insertInto(block)),
  eraseArgument: (choices: Choices): void => choices.argument.erase(),
  setArgumentAttribute: (choices: Choices): void => choices.argument.setAttribute('note', choices.picks[1]),
};

/** One edit. Together they make every kind of change. */
export function edit(): fc.Arbitrary<Edit> {
  const index = fc.nat({ max: 999_999 });
  return fc.record(
    { kind: fc.constantFrom(...(Object.keys(EDITS) as EditKind[])), picks: fc.tuple(index, index, index) },
    { noNullPrototype: true },
  );
}

/** A list of edits, which shrinks to fewer and simpler ones. */
export function editScript(
  options: {
    /** The most edits in a list: 20 by default. */
    readonly maxLength?: number;
  } = {},
): fc.Arbitrary<Edit[]> {
  checkOptions('editScript()', options, ['maxLength']);
  const { maxLength = 20 } = options;
  return fc.array(edit(), { maxLength, size: 'max' });
}

/** Options of `applyEdits`. */
export interface EditOptions {
  /** A dialect's `verify`. With it, an edit that would leave `root` invalid is left out. */
  readonly keepValid?: (root: Operation) => readonly unknown[];
}

/** Makes the edits inside a module or a function. Those that the IR refuses are left out. */
export function applyEdits(root: Operation, script: readonly Edit[], options: EditOptions = {}): void {
  checkOptions('applyEdits()', options, ['keepValid']);
  const { keepValid } = options;
  const make = editor(root);
  const attempt = (each: Edit): void => {
    try {
      make(each);
    } catch (error) {
      if (!(error instanceof EditError)) throw error;
    }
  };
  for (const each of script) {
    if (keepValid === undefined) attempt(each);
    else Tracker.of(root.context).transact(() => attempt(each), { keepIf: () => keepValid(root).length === 0 });
  }
}

/** Makes edits one at a time, and throws the `EditError` of one that is refused. It remembers what it has removed. */
export function editor(root: Operation): (edit: Edit) => void {
  const detached: Removable[] = [];
  return ({ kind, picks }) => {
    try {
      EDITS[kind](new Choices(root, detached, picks));
    } catch (error) {
      if (error !== NOTHING) throw error;
    }
  };
}
