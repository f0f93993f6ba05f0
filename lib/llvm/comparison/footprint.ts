/* What some changes have touched in a module, as far as that can alter what it does. */
import type { Change } from '../../core/stream/change.js';
import type { Block } from '../../ir/block.js';
import { isIrChange, type IrChange } from '../../ir/changes/events.js';
import type { Operation } from '../../ir/operation.js';
import { ownerOf, visitTouched, type IrNode } from '../../ir/touched.js';
import type { Value } from '../../ir/value.js';
import { wordSet } from '../../ir/text/words.js';
import { matters, type Routine } from '../interpreter/routine.js';
import { Call } from '../ir/call.js';
import type { Aim } from './search.js';

/** These only advise the code generator or a debugger. */
const IDLE_ATTRIBUTES = wordSet('!dbg !prof !unpredictable !llvm.loop !DIAssignID !annotation !srcloc');

export class Footprint {
  /** The members of the module that have been edited, added or removed, or that have had that done inside them. */
  readonly members = new Set<Operation>();
  /** The members that have changed in more than their code or their alignment. */
  readonly heads = new Set<Operation>();
  /** The instructions that have been edited, added, removed or moved. */
  readonly instructions = new Set<Operation>();
  /** The calls that have been added, removed or moved, or have lost their callee or the uses of their result. */
  readonly calls = new Set<Operation>();
  /** The blocks that have got an instruction. */
  private readonly blocks = new Set<Block>();
  /** The attributes of the module itself that have changed. */
  readonly settings = new Set<string>();

  /** The changes must be in place. */
  constructor(
    private readonly module: Operation,
    changes: readonly Change[],
  ) {
    for (const change of changes) if (isIrChange(change) && !isIdle(change)) this.add(change);
  }

  /** The functions of which a call has been removed. Such a call may have come and gone, and so be in neither state. */
  get lostCallees(): Set<Operation> {
    const lost = [...this.calls].filter((op) => op.erased);
    return new Set(lost.flatMap((op) => Call.of(op)?.calledFunction?.op ?? []));
  }

  /** Where the old code of a function has to be run. What no run can reach is left out. */
  aimIn(routine: Routine, isAlsoTouched: (value: Value) => boolean): Aim {
    const points = new Set<number>();
    const instructions = new Set<Operation>();
    const suspects = new Set(routine.values.flatMap((value, slot) => (value && isAlsoTouched(value) ? slot : [])));
    const reachable = reachableIn(routine);
    const withTouchedPhis = new Set<number>();
    for (const { point, block, phis, body, terminator, edges } of routine.segments) {
      if (!reachable.has(point)) continue;
      const touched = [...body, terminator].filter(
        ({ op, operands, callee }) =>
          this.instructions.has(op) || suspects.has(callee) || operands.some((slot) => suspects.has(slot)),
      );
      if (phis.some(({ op }) => this.instructions.has(op))) withTouchedPhis.add(point);
      if (touched.length > 0 || this.blocks.has(block)) points.add(point);
      for (const { op } of touched) instructions.add(op);
      if (touched.at(-1) === terminator && edges.length > 1)
        for (const edge of edges) if (!isDeadEnd(edge.to)) points.add(edge.point);
    }
    for (const { point, from, to, incoming } of routine.edges) {
      const isTouched = withTouchedPhis.has(to.point) || incoming.some((slot) => suspects.has(slot));
      if (isTouched && reachable.has(from.point)) points.add(point);
    }
    return { points, instructions };
  }

  private add(change: IrChange): void {
    const { module } = this;
    const isAlignment = change.target === 'attribute' && change.name === 'align';
    if (change.target === 'attribute' && change.node === module) this.settings.add(change.name);
    if (change.target === 'operation' && change.to && matters(change.node)) this.blocks.add(change.to.parent);
    if (change.target === 'uses' || change.target === 'operand') this.noteReplaced(change);
    visitTouched(change, {
      edited: (node) => this.note(node, ownerOf(node), isAlignment),
      placed: (node, from, to) => {
        if (node.kind === 'operation') this.calls.add(node);
        if (node.kind === 'block') for (const op of node.operations) this.notePlacedWithBlock(op, change);
        if (from === module || to === module) this.members.add(node as Operation);
        if (from === module || to === module) this.heads.add(node as Operation);
        else for (const holder of [from, to]) this.note(node, holder, false);
      },
    });
  }

  /** To move a block changes nothing that it does. */
  private notePlacedWithBlock(op: Operation, { kind }: IrChange): void {
    if (kind !== 'move') this.calls.add(op);
  }

  private noteReplaced(change: IrChange & { target: 'uses' | 'operand' }): void {
    const { from, to } = change;
    const definition = from?.kind === 'result' ? from.definition : null;
    if (definition !== null && !definition.isUsed) this.calls.add(definition);
    if (![from, to].some((value) => value?.kind === 'result' && value.definition!.name === 'function')) return;
    for (const user of change.target === 'uses' ? change.uses.map((use) => use.user) : [change.node])
      this.calls.add(user);
  }

  /** `holder` is the operation that the node is, or is in. An instruction that is in no function has been noted as it left. */
  private note(node: IrNode, holder: Operation | null, isAlignment: boolean): void {
    const isInstruction = node.kind === 'operation' && !isMember(node);
    if (isInstruction && !matters(node)) return;
    if (isInstruction) this.instructions.add(node);
    const member = holder !== null && !isMember(holder) ? holder.parent : holder;
    if (member === null || !isMember(member)) return;
    this.members.add(member);
    if (!isInstruction && node.kind !== 'block' && !isAlignment) this.heads.add(member);
  }
}

const MEMBER_KINDS = wordSet('function global alias ifunc');
const isMember = (op: Operation): boolean => MEMBER_KINDS.has(op.name);

function isIdle(change: IrChange): boolean {
  if (change.target === 'attribute') return IDLE_ATTRIBUTES.has(change.name);
  if (change.target !== 'name') return change.target === 'erased';
  return change.node.kind !== 'result' || !isMember(change.node.definition!);
}

function isDeadEnd({ body, terminator }: Routine['segments'][number]): boolean {
  return body.length === 0 && terminator.name === 'unreachable';
}

export function reachableIn({ segments }: Routine): Set<number> {
  const reachable = new Set([0]);
  // The loop also reaches what it adds.
  for (const point of reachable)
    for (const { to } of segments[point].edges) if (!isDeadEnd(to)) reachable.add(to.point);
  return reachable;
}
