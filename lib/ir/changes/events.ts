import type { Change, ChangeOf } from '../../stream/change.js';
import { CustomRecord } from '../../stream/custom-change.js';
import type { AttributeValue } from '../attributes.js';
import type { Block } from '../block.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import type { Type } from '../type.js';
import type { Use } from '../use.js';
import type { Argument, Value } from '../value.js';

/** Where an operation is: in a block, before `next` or last. */
export interface OperationPlace {
  readonly parent: Block;
  readonly next: Operation | null;
}

/** Where a block is: in a region, before `next` or last. */
export interface BlockPlace {
  readonly parent: Region;
  readonly next: Block | null;
}

/** Where an argument is. */
export interface ArgumentPlace {
  readonly parent: Block;
  readonly index: number;
}

/** A change to one node that has a state before it and a state after it. */
export interface NodeChange<Kind extends string, Target extends string, Node, From, To = From> extends ChangeOf<
  Kind,
  Target
> {
  readonly node: Node;
  readonly from: From;
  readonly to: To;
}

/** A node is inserted, removed or moved. `erased` says that a removal erases it, or that an insertion takes that back. */
export type PlacementChange<Target extends string, Node, Place> =
  | (NodeChange<'insert', Target, Node, null, Place> & { readonly erased: boolean })
  | (NodeChange<'remove', Target, Node, Place, null> & { readonly erased: boolean })
  | NodeChange<'move', Target, Node, Place>;

/** An operation's operand or successor number `index` is set, inserted or removed. */
export type SlotChange<Target extends string, Item> = { readonly index: number } & (
  | NodeChange<'set', Target, Operation, Item>
  | NodeChange<'insert', Target, Operation, null, Item>
  | NodeChange<'remove', Target, Operation, Item, null>
);

/** Several uses turn from one value or block to another at once. */
export interface ReplaceChange extends ChangeOf<'replace', 'uses'> {
  readonly from: Value | Block;
  readonly to: Value | Block;
  readonly uses: readonly Use[];
}

/** A field of a node is set. `erased` is set when a node that was already detached is erased. */
export type FieldChange =
  | NodeChange<'set', 'name', Value | Block, string | undefined>
  | NodeChange<'set', 'type', Value, Type>
  | NodeChange<'set', 'erased', Operation | Block | Argument, boolean>
  | (NodeChange<'set', 'attribute', Operation | Argument, AttributeValue | undefined> & { readonly name: string });

/** Every change to operations, blocks and values. */
export type IrChange =
  | PlacementChange<'operation', Operation, OperationPlace>
  | PlacementChange<'block', Block, BlockPlace>
  | PlacementChange<'argument', Argument, ArgumentPlace>
  | SlotChange<'operand', Value>
  | SlotChange<'successor', Block>
  | ReplaceChange
  | FieldChange;

declare module '../../stream/change.js' {
  interface ChangeKinds {
    ir: IrChange;
  }
}

const IR_TARGETS: ReadonlySet<string> = new Set<IrChange['target']>([
  'operation',
  'block',
  'argument',
  'operand',
  'successor',
  'uses',
  'name',
  'type',
  'erased',
  'attribute',
]);

/** Whether a change is to operations, blocks or values. It narrows the type, in RxJS's `filter` too. */
export function isIrChange(change: Change): change is IrChange {
  return IR_TARGETS.has(change.target) && !(change instanceof CustomRecord);
}

/** @internal */
export function placementKind(from: object | null, to: object | null): 'insert' | 'remove' | 'move' {
  if (from === null) return 'insert';
  return to === null ? 'remove' : 'move';
}
