import type { Checkpoint } from '../../core/tracker/checkpoint.js';
import type { Step } from '../../core/tracker/step.js';
import type { Block } from '../block.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import type { Region } from '../region.js';
import { summarize, type NetChanges } from '../summary.js';
import { visitTouched, type IrNode } from '../touched.js';
import type { Annotation, Annotator, Spelling } from './annotator.js';

/**
 * Marks what a checkpoint changed as `[inserted]`, `[moved]` and `[changed]`, and shows what it removed in its old place.
 * Each mark names the passes, or labelled checkpoints, that did it. It also takes steps of history that follow each other. Print
 * while their changes are the latest.
 */
export function changeAnnotator(source: Checkpoint | readonly Step[]): Annotator {
  const marks = new Marks([source].flat());
  return {
    beforeFunction: (op, spelling) => lines(marks.removedBefore(op, spelling), marks.of(op)),
    beforeOperation: (op, spelling) => marks.removedBefore(op, spelling),
    afterOperation: (op) => marks.of(op),
    beforeBlock: (block, spelling) => lines(marks.removedBefore(block, spelling), marks.of(block)),
    afterBlock: (block, spelling) => marks.removedAtEnd(block, spelling),
    argument: (argument) => marks.of(argument),
  };
}

const lines = (...texts: Annotation[]): string => texts.filter((text) => text).join('\n');

class Marks {
  private readonly net: NetChanges;
  private readonly authors = new Map<IrNode, Set<string>>();
  private readonly removers = new Map<IrNode, string | undefined>();
  /** The removed nodes that stood before each node, and those that were last in each block or region. */
  private readonly before = new Map<Operation | Block, (Operation | Block)[]>();
  private readonly atEnd = new Map<Block | Region, (Operation | Block)[]>();

  constructor(sources: readonly (Checkpoint | Step)[]) {
    const changes = sources.flatMap((source) => source.changes);
    const passes = sources.flatMap(passOfEachChange);
    this.net = summarize(changes.filter(isIrChange));
    for (const [index, change] of changes.entries()) {
      const credit = (node: IrNode): void => this.credit(node, change.kind, passes[index]);
      if (isIrChange(change)) visitTouched(change, { edited: credit, placed: credit });
    }
    for (const [parent, members] of originalMembers(changes.filter(isIrChange))) this.placeRemoved(parent, members);
  }

  of(node: IrNode): Annotation {
    const kinds = (['inserted', 'moved', 'changed'] as const).filter((kind) => this.net[kind].has(node));
    return kinds.length === 0
      ? undefined
      : [...kinds.map((kind) => `[${kind}]`), [...(this.authors.get(node) ?? [])].join(', ')].join(' ').trimEnd();
  }

  removedBefore(node: Operation | Block, spelling: Spelling): string {
    return this.show(this.before.get(node), spelling);
  }

  removedAtEnd(block: Block, spelling: Spelling): string {
    return lines(
      this.show(this.atEnd.get(block), spelling),
      block.next === null ? this.show(this.atEnd.get(block.region!), spelling) : '',
    );
  }

  private credit(node: IrNode, kind: string, pass: string | undefined): void {
    if (kind === 'remove') this.removers.set(node, pass);
    if (pass !== undefined) this.authors.set(node, (this.authors.get(node) ?? new Set<string>()).add(pass));
  }

  private show(removed: readonly (Operation | Block)[] = [], spelling: Spelling): string {
    const texts = removed.map((node) => {
      const pass = this.removers.get(node);
      const mark = `[removed]${pass === undefined ? '' : ` ${pass}:`}`;
      if (node.kind === 'operation') return `${mark} ${spelling.textOf(node)}`;
      return lines(`${mark} block ${spelling.nameOf(node)}`, this.show(this.atEnd.get(node), spelling));
    });
    return texts.join('\n');
  }

  private placeRemoved(parent: Block | Region, members: readonly (Operation | Block)[]): void {
    let run: (Operation | Block)[] = [];
    for (const node of members) {
      if (this.net.removed.has(node)) run.push(node);
      else if (!this.net.moved.has(node) && run.length > 0) {
        this.before.set(node, run);
        run = [];
      }
    }
    this.atEnd.set(parent, run);
  }
}

/** What each block and region that the changes touch held before them. */
function originalMembers(changes: readonly IrChange[]): Map<Block | Region, (Operation | Block)[]> {
  const lists = new Map<Block | Region, (Operation | Block)[]>();
  const listOf = (parent: Block | Region): (Operation | Block)[] => {
    if (!lists.has(parent)) lists.set(parent, 'kind' in parent ? parent.operations : parent.blocks);
    return lists.get(parent)!;
  };
  for (const change of changes.toReversed()) {
    if (change.target !== 'operation' && change.target !== 'block') continue;
    const { node, from, to } = change;
    if (to) {
      const list = listOf(to.parent);
      list.splice(list.indexOf(node), 1);
    }
    if (from) {
      const list = listOf(from.parent);
      list.splice(from.next ? list.indexOf(from.next) : list.length, 0, node);
    }
  }
  return lists;
}

/** For each change, the pass or else the label of the innermost checkpoint that has one. */
function passOfEachChange(source: Checkpoint | Step): (string | undefined)[] {
  const passes = source.changes.map(() => source.metadata?.pass ?? source.label);
  for (const { label, metadata, start, end } of source.spans.toReversed())
    passes.fill(metadata?.pass ?? label, start, end);
  return passes;
}
