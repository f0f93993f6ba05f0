import type { Change, ChangeOf } from '../../core/stream/change.js';
import { CustomRecord } from '../../core/stream/custom-change.js';
import type { AttributeValue } from '../attributes.js';
import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { Type } from '../type.js';
import type { Use } from '../use.js';
import type { Argument, Value } from '../value.js';

/** Where an operation is: in a block, before `next` or last. */
export interface OperationPlace {
  /** The block that it is in. */
  readonly parent: Block;
  /** The operation after it; null if it is last. */
  readonly next: Operation | null;
}

/** Where a block is: in a region, before `next` or last. */
export interface BlockPlace {
  /** The region that it is in. */
  readonly parent: Region;
  /** The block after it; null if it is last. */
  readonly next: Block | null;
}

/** Where an argument is. */
export interface ArgumentPlace {
  /** The block that it is an argument of. */
  readonly parent: Block;
  /** Which argument of that block it is. */
  readonly index: number;
}

/** A change to one node that has a state before it and a state after it. */
export interface NodeChange<Kind extends string, Target extends string, Node, From, To = From> extends ChangeOf<
  Kind,
  Target
> {
  /** What changes. */
  readonly node: Node;
  /** The state of the changed part before. */
  readonly from: From;
  /** The state of the changed part after. */
  readonly to: To;
}

/** A node is inserted, removed or moved. `erased` says that a removal erases it, or that an insertion takes that back. */
export type PlacementChange<Target extends string, Node, Place> =
  | (NodeChange<'insert', Target, Node, null, Place> & {
      /** Whether the node was erased until now, as when an erasure is taken back. */
      readonly erased: boolean;
    })
  | (NodeChange<'remove', Target, Node, Place, null> & {
      /** Whether the node is erased too, and not merely detached. */
      readonly erased: boolean;
    })
  | NodeChange<'move', Target, Node, Place>;

/** An operation's operand or successor number `index` is set, inserted or removed. */
export type SlotChange<Target extends string, Item> = {
  /** The slot's place, counted from 0. An insertion or a removal shifts the slots after it. */
  readonly index: number;
} & (
  | NodeChange<'set', Target, Operation, Item>
  | NodeChange<'insert', Target, Operation, null, Item>
  | NodeChange<'remove', Target, Operation, Item, null>
);

/** Several uses turn from one value or block to another at once. */
export interface ReplaceChange extends ChangeOf<'replace', 'uses'> {
  /** What the uses held before. */
  readonly from: Value | Block;
  /** What they hold after. */
  readonly to: Value | Block;
  /** The uses that turn, each an operand or a successor. */
  readonly uses: readonly Use[];
}

/** A field of a node is set. `erased` is set when a node that was already detached is erased. */
export type FieldChange =
  | NodeChange<'set', 'name', Value | Block, string | undefined>
  | NodeChange<'set', 'type', Value, Type>
  | NodeChange<'set', 'erased', Operation | Block | Argument, boolean>
  | (NodeChange<'set', 'attribute', Operation | Argument, AttributeValue | undefined> & {
      /** Which attribute it is. `from` is undefined if it was not set, and `to` if it is being removed. */
      readonly name: string;
    });

/** Every change to operations, blocks and values. */
export type IrChange =
  | PlacementChange<'operation', Operation, OperationPlace>
  | PlacementChange<'block', Block, BlockPlace>
  | PlacementChange<'argument', Argument, ArgumentPlace>
  | SlotChange<'operand', Value>
  | SlotChange<'successor', Block>
  | ReplaceChange
  | FieldChange;

declare module '../../core/stream/change.js' {
  interface ChangeKinds {
    /** The changes to operations, blocks and values. */
    ir: IrChange;
  }
}

/** Whether a change is to operations, blocks or values. It narrows the type, in RxJS's `filter` too. */
export function isIrChange(change: Change): change is IrChange {
  // These are all the targets of `IrChange`, the most frequent first. To compare them is faster than to look one up.
  switch (change.target) {
    case 'operation':
    case 'uses':
    case 'successor':
    case 'operand':
    case 'block':
    case 'argument':
    case 'attribute':
    case 'name':
    case 'type':
    case 'erased':
      return !(change instanceof CustomRecord);
    default:
      return false;
  }
}

/** @internal */
export function placementKind(from: object | null, to: object | null): 'insert' | 'remove' | 'move' {
  if (from === null) return 'insert';
  return to === null ? 'remove' : 'move';
}
