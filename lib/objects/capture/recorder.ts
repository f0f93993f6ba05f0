/*
 * The captures of one context share one image, so that no write is recorded twice. The image is compared with the objects
 * whenever the log has to be complete: when a capture starts or ends inside another, and before the tracker acts.
 */
import type { Subscription } from 'rxjs';
import type { Change } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import { Tracker } from '../../core/tracker/tracker.js';
import { kindOf } from '../kinds.js';
import { untrack, writtenBy, type Membrane } from '../raw.js';
import { membraneOf } from '../track.js';
import { classNameOf } from './hidden-state.js';
import { Image } from './image.js';
import type { CaptureOptions } from './options.js';
import { commitAgain, rewind } from './rewrite.js';

/** What a run of a pipeline promises about its captures. */
export interface Lease {
  /** Says whether nothing but changes can have written the objects since it was made. Its image is kept for that long. */
  holds(): boolean;
  /** Set if a capture for one of these writes no other. */
  readonly units?: () => Iterable<object>;
}

/** A capture for one unit has written to another. */
export class StrayWrite extends Error {
  constructor(readonly raw: object) {
    super('an object was written outside the unit that was captured');
  }
}

export class Recorder {
  /** How many captures are open. One that ends counts itself out with no call, which a full stack could refuse. */
  openCount = 0;
  private readonly membrane: Membrane;
  private image: Image | null = null;
  private watching: Subscription | null = null;
  private lease: Lease | undefined;
  /** Set for as long as there may be raw writes to record. */
  private isIntercepting = false;
  private isCommitting = false;

  constructor(private readonly context: Context) {
    this.membrane = membraneOf(context);
  }

  /** Starts a capture. With the lease of the one before, it takes over that one's image. It refuses state that it cannot see. */
  open(root: object, options: CaptureOptions, lease?: Lease, unit?: object): void {
    this.context.assertEditable();
    this.flush();
    if (this.openCount > 0) {
      this.image!.add(takeImage(root, options));
    } else {
      if (!this.reusesImage(lease)) this.takeFirstImage(root, options, lease);
      this.narrowTo(unit);
    }
    this.intercept();
    this.openCount++;
  }

  /** Records the raw writes so far. If the stack runs out before they are found, that is done when the tracker next acts. */
  flush(): void {
    if (this.context.writer.isLocked) return;
    this.context.assertEditable();
    if (!this.isIntercepting || this.isCommitting) return;
    const image = this.image!;
    image.refresh();
    const rewound = rewind(image);
    if (this.openCount === 0) this.stopIntercepting();
    this.isCommitting = true;
    try {
      commitAgain(this.membrane, rewound);
    } finally {
      this.isCommitting = false;
      if (this.isIntercepting) image.refresh();
    }
    // The body goes on, and a revert within it could not take back a write to what it has brought in.
    if (this.isIntercepting) refuseUnseen(image);
  }

  /** It throws a `StrayWrite` if a capture under this lease has written outside its unit. */
  refuseStrayWrites(lease: Lease | undefined): void {
    if (this.image !== null && lease === this.lease && lease?.holds()) this.narrowTo(undefined);
  }

  private narrowTo(unit: object | undefined): void {
    const image = this.image!;
    image.refresh();
    image.narrowTo(unit);
    if (image.stray !== undefined) throw new StrayWrite(image.stray);
  }

  private takeFirstImage(root: object, options: CaptureOptions, lease: Lease | undefined): void {
    this.refuseStrayWrites(lease);
    this.dropImage();
    const units = lease?.holds() && lease.units ? Array.from(lease.units(), untrack) : undefined;
    const image = takeImage(root, options, units);
    this.image = image;
    this.lease = lease;
    this.watching = this.context.watch((change) => this.hear(change));
    if (units)
      this.watching.add(this.context.before$.subscribe((change) => image.checkBeforeChange(writtenBy(change) ?? root)));
  }

  /** Brings the last capture's image up to date, if that can serve again. */
  private reusesImage(lease: Lease | undefined): boolean {
    const { image } = this;
    if (image === null || lease !== this.lease || !lease?.holds()) return false;
    image.refresh();
    // While a revert may bring back an object that has left the tree, the writes to that still count.
    const mayForget = !Tracker.find(this.context)?.unsettledCount;
    return image.unseen === undefined && !(image.isBloated && mayForget);
  }

  /** From now on, the tracker waits for a flush, and a write through a proxy is a raw write. */
  private intercept(): void {
    this.isIntercepting = true;
    this.context.recordRawWrites = () => this.flush();
    this.membrane.divert = (raw) => {
      const isWeakCollection = kindOf(raw) === undefined;
      if (this.isCommitting || isWeakCollection) return false;
      this.context.assertEditable();
      this.image!.include(raw);
      return true;
    };
  }

  private stopIntercepting(): void {
    this.isIntercepting = false;
    this.context.recordRawWrites = null;
    this.membrane.divert = null;
    if (!this.lease?.holds()) this.dropImage();
  }

  private hear(change: Change): void {
    const { image } = this;
    const raw = writtenBy(change);
    if (image === null || raw === undefined) return;
    image.markOutdated(raw);
    if (this.isCommitting) return;
    // An open capture goes on with raw writes as soon as the tracker is done.
    if (this.isIntercepting) this.context.defer(() => image.refresh());
    else if (!this.lease?.holds()) this.dropImage();
  }

  private dropImage(): void {
    this.image = null;
    this.lease = undefined;
    this.watching?.unsubscribe();
    this.watching = null;
  }
}

function takeImage(root: object, options: CaptureOptions, units?: readonly object[]): Image {
  const image = new Image(root, options, units);
  refuseUnseen(image);
  return image;
}

function refuseUnseen({ unseen }: Image): void {
  if (unseen === undefined) return;
  const { raw, what } = unseen;
  const name = classNameOf(raw);
  throw new EditError(
    'invalid-argument',
    `capture() cannot see ${what} of an object of class ${name}, and could not take back a write there. ` +
      `To leave such objects out, give the option ignore, as in { ignore: (value) => value instanceof ${name} }`,
    raw,
  );
}
