/*
 * What a tool is shown for a function: the function, the frame of its module, and all that those two lead to. The same
 * links decide what is printed and what the key covers. Many functions may lead to one large table, so the key is put
 * together from digests that they share.
 */
import { postOrder, stronglyConnected } from '../../ir/analysis/graph.js';
import type { Operation } from '../../ir/operation.js';
import type { Part } from '../../ir/text/part.js';
import { ownerOf, type IrNode, type Touches } from '../../ir/touched.js';
import { functionAround } from '../../ir/walk.js';
import { digestOf, type Question } from '../batch-runner.js';

/** How the modules of a dialect fall into parts. */
export interface Outline {
  /** What the tool sees of the operation that holds some functions, whichever they are. */
  frame(holder: Operation): Part;
  /** A function with its body. */
  whole(fn: Operation): Part;
  /** What a member shows to a pass on another function. Such a pass may read no other function's body. */
  head(member: Operation): Part;
}

export class Parts implements Touches {
  private readonly heads = new Map<Operation, Part>();
  /** For each head, a digest of it and of all that it leads to. */
  private readonly digests = new Map<Operation, string>();
  /** Likewise for each frame. */
  private readonly frames = new Map<Operation, { part: Part; digest: string }>();
  /** The members that have been edited since their heads were taken. Most edits leave a head as it was. */
  private readonly altered = new Set<Operation>();

  constructor(private readonly outline: Outline) {}

  /** The question for a function, which is shown with some more members than it leads to. */
  questionFor(fn: Operation, extras: readonly Operation[] = []): Question {
    this.dropWhatIsStale();
    const { text, leadsTo } = this.outline.whole(fn);
    const { digest } = this.frameOf(fn.parent!);
    const pieces = [digest, text, ...this.digestsOf([...leadsTo, ...extras])];
    return { key: digestOf(pieces.join('\n')), weight: text.length };
  }

  /** The members that are shown for these functions of one module, and the functions themselves. */
  shownFor(holder: Operation, functions: readonly Operation[], extras: readonly Operation[]): Set<Operation> {
    this.dropWhatIsStale();
    const named = functions.flatMap((fn) => this.outline.whole(fn).leadsTo);
    const roots = [...this.frameOf(holder).part.leadsTo, ...named, ...extras];
    return new Set([...functions, ...postOrder(roots, (member) => this.headOf(member).leadsTo)]);
  }

  private frameOf(holder: Operation): { part: Part; digest: string } {
    if (!this.frames.has(holder)) {
      const part = this.outline.frame(holder);
      this.frames.set(holder, { part, digest: digestOf([part.text, ...this.digestsOf(part.leadsTo)].join('\n')) });
    }
    return this.frames.get(holder)!;
  }

  private headOf(member: Operation): Part {
    if (!this.heads.has(member)) this.heads.set(member, this.outline.head(member));
    return this.heads.get(member)!;
  }

  /** Members that lead to each other get one digest, which does not depend on where the cycle was entered. */
  private digestsOf(members: readonly Operation[]): string[] {
    const { digests } = this;
    const isOpen = (member: Operation): boolean => !digests.has(member);
    const openAfter = (member: Operation): Operation[] => this.headOf(member).leadsTo.filter(isOpen);
    for (const group of stronglyConnected(members.filter(isOpen), openAfter)) {
      const heads = group.map((member) => this.headOf(member));
      const beyond = heads.flatMap(({ leadsTo }) => leadsTo.flatMap((member) => digests.get(member) ?? []));
      const digest = digestOf([...heads.map(({ text }) => text), ...beyond].sort().join('\n'));
      for (const member of group) digests.set(member, digest);
    }
    return members.map((member) => digests.get(member)!);
  }

  edited(node: IrNode): void {
    const isModule =
      node.kind === 'operation' && node.parent === null && node.regions.length > 0 && !node.traits.function;
    // A module's attributes say what the words in its members mean.
    if (isModule) this.forget();
    this.noteAltered(ownerOf(node));
  }

  placed(node: IrNode, from: Operation | null, to: Operation | null): void {
    if (node.kind === 'operation' && this.heads.has(node)) this.altered.add(node);
    this.noteAltered(from);
    this.noteAltered(to);
  }

  private noteAltered(altered: Operation | null): void {
    if (altered === null || (this.heads.size === 0 && this.frames.size === 0)) return;
    if (functionAround(altered) === null) this.frames.clear();
    for (let op: Operation | null = altered; op !== null; op = op.parent) if (this.heads.has(op)) this.altered.add(op);
  }

  private dropWhatIsStale(): void {
    const isStale = (member: Operation): boolean =>
      member.parent === null || !areEqual(this.heads.get(member)!, this.outline.head(member));
    if ([...this.altered].some(isStale)) this.forget();
    this.altered.clear();
  }

  private forget(): void {
    this.heads.clear();
    this.digests.clear();
    this.frames.clear();
    this.altered.clear();
  }
}

function areEqual(old: Part, { text, leadsTo }: Part): boolean {
  const leadsAlike = old.leadsTo.length === leadsTo.length && old.leadsTo.every((each, at) => each === leadsTo[at]);
  return old.text === text && leadsAlike;
}
