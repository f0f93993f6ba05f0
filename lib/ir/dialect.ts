import type { Block } from './block.js';
import type { Language } from './language/language.js';
import type { Operation } from './operation.js';

/** What tools that know no dialect may assume about an operation. With no traits, it has effects. */
export interface Traits {
  /** Its results depend on its operands and attributes alone: it can be erased if unused, and merged with an equal one. */
  readonly pure?: boolean;
  /** It can be erased if unused, though two may differ: a load, or an allocation. */
  readonly removable?: boolean;
  /** It has the effects of the operations in its regions, and no others. */
  readonly transparent?: boolean;
  /** It ends its block. */
  readonly terminator?: boolean;
  /** A terminator that only jumps to its one successor, with its operands as that block's arguments. */
  readonly branch?: boolean;
  /** A terminator whose results exist only along the edge to its first successor. */
  readonly invoke?: boolean;
  /** It picks the operand for the edge that was taken, and lists the blocks that those come from as its successors. */
  readonly phi?: boolean;
  /** Nothing in its regions uses a local value from outside. */
  readonly isolated?: boolean;
  /** In its regions, a use may come before its definition, and no terminator is needed. */
  readonly graph?: boolean;
  /** Passes run on it as one unit. */
  readonly function?: boolean;
  /** It only describes the source program, and must not affect the code. */
  readonly debug?: boolean;
}

/** The language that an operation belongs to. */
export interface Dialect {
  /** Such as `llvm` or `mlir`. A journal records it. */
  readonly name: string;
  /** The attribute that holds an operation's debug location. */
  readonly locationAttribute: string;
  /** What may be assumed about an operation as it is now. It is asked often, so it should be cheap. */
  traits(op: Operation): Traits;
  /** The names that a direct call answers to; empty for any other operation. */
  calleeNames(op: Operation): readonly string[];
  /** The calls in `root` to functions with these names, declaration by declaration, if they can be found without a walk. */
  callsTo?(root: Operation, names: ReadonlySet<string>): Operation[];
  /** A new, detached jump to `target`, with which `splitBefore` joins the two halves of a block. */
  createBranch?(target: Block): Operation;
  /** @internal How it is read, printed and made a program of. A dialect that ships has this once its entry is loaded. */
  language?: Language<Operation, Operation>;
  /** @internal Edits the fresh clone of an operation with regions, where it may not share something with its original. */
  finishClone?(copy: Operation): void;
}

/** @internal */
// prettier-ignore
export const TRAIT_NAMES = [
  'pure', 'removable', 'transparent', 'terminator', 'branch', 'invoke', 'phi', 'isolated', 'graph', 'function', 'debug',
] as const;
