/* The states that operations have been in, as far as the cache holds answers about those. */
import type { Origin } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import type { IrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { ownerOf, visitTouched, type IrNode, type Touches } from '../touched.js';

/**
 * After this many changes with no question between them, all is forgotten, so that edits stop paying for it. A single
 * trial, which a revert will end, may erase all of a large module.
 */
const PATIENCE = 1_000_000;

/** What is known about one state of an operation. */
interface Version {
  readonly answers: WeakMap<object, unknown>;
  /** How many of the edits that are in place have altered the operation since that state. */
  editsSince: number;
  /** The version that was the latest when this one was made. A revert may lead back to it. */
  earlier: Version | undefined;
}

export class Versions implements Touches {
  /** The latest version of each operation. It is null while nothing is known. */
  private latest: WeakMap<Operation, Version> | null = null;
  private patienceLeft = 0;
  /** That of the change which is being heard, if any is. */
  private origin: Origin | null = null;

  constructor(private readonly context: Context) {}

  /** The answers that hold for an operation as it is now. */
  answersAbout(op: Operation): WeakMap<object, unknown> {
    this.patienceLeft = PATIENCE;
    this.latest ??= new WeakMap();
    const earlier = this.latest.get(op);
    if (earlier?.editsSince === 0) return earlier.answers;
    // Two versions serve a loop of trial and revert. More would pile up as edits are kept.
    if (earlier !== undefined) earlier.earlier = undefined;
    const answers = new WeakMap<object, unknown>();
    this.latest.set(op, { answers, editsSince: 0, earlier });
    return answers;
  }

  hear(change: IrChange): void {
    if (this.latest === null) return;
    this.patienceLeft--;
    // If the stack ran out in here, this is the same change again, and the counts cannot be trusted.
    const wasCutShort = this.origin !== null;
    this.origin = change.origin;
    if (wasCutShort || this.patienceLeft < 0) this.latest = null;
    else this.follow(change);
    this.origin = null;
  }

  edited(node: IrNode): void {
    this.alterOutwards(ownerOf(node));
  }

  placed(_: IrNode, from: Operation | null, to: Operation | null): void {
    this.alterOutwards(from);
    this.alterOutwards(to);
  }

  private follow(change: IrChange): void {
    visitTouched(change, this);
    const showsInUsers = change.target === 'name' || change.target === 'type';
    if (showsInUsers) for (const { user } of change.node.uses) this.edited(user);
  }

  private alterOutwards(altered: Operation | null): void {
    for (let op = altered; op !== null; op = op.parent) {
      const latest = this.latest!.get(op);
      if (latest !== undefined) this.alter(op, latest);
    }
  }

  /** A revert takes back the latest edit that is in place, so counting tells when a state is back. Other moves do not. */
  private alter(op: Operation, latest: Version): void {
    const origin = this.context.isObserved ? this.origin : null;
    const version = latest.editsSince > 0 ? latest : latest.earlier;
    if (origin === 'edit') {
      latest.editsSince++;
    } else if (origin === 'revert' && version !== undefined) {
      version.editsSince--;
      this.latest!.set(op, version);
    } else {
      this.latest!.delete(op);
    }
  }
}
