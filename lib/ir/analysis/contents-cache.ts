/* Answers about a function or a global, which are kept until something in it changes. */
import type { Change } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { isIrChange } from '../changes/events.js';
import type { Operation } from '../operation.js';
import { operationsAltered } from './touched.js';

/**
 * How long an answer is kept. One that is kept `across-reverts` holds again once the edits since it was given have been
 * reverted. It takes on trust that a revert is exact, so it is of no use to a check of that.
 */
export type Lifetime = 'until-changed' | 'across-reverts';

/**
 * After this many changes with no question between them, the cache empties itself, so that edits stop paying for it. A
 * single trial, which a revert will end, may erase all of a large module.
 */
const PATIENCE: Readonly<Record<Lifetime, number>> = { 'until-changed': 50_000, 'across-reverts': 1_000_000 };

/** What is known about one state of an operation. */
interface Version {
  readonly answers: Map<string, unknown>;
  /** How many of the edits that are in place have altered the operation since that state. */
  editsSince: number;
  /** Whether a revert has led back to it. */
  isRestored: boolean;
  /** The version that was the latest when this one was made. A revert may lead back to it. */
  earlier: Version | undefined;
}

/**
 * What `compute` says of a member of a module, such as a function. `question` tells it from other answers about the same
 * member. The answer may depend on all that the member holds, and on the types of the values that it uses. If it depends
 * on anything else, such as the names of globals, the caller must allow for that.
 */
export function cachedForContents<T>(member: Operation, question: string, lifetime: Lifetime, compute: () => T): T {
  const { context } = member;
  // What is being built silently will change with no event, and a rehearsed state will soon be gone.
  if (!context.trustsCaches) return compute();
  context.resume();
  const answers = context.store(createCache).answersAbout(member, lifetime);
  if (!answers.has(question)) answers.set(question, compute());
  return answers.get(question) as T;
}

const createCache = (context: Context): ContentsCache => new ContentsCache(context);

/** One listener for the life of the context. */
class ContentsCache {
  /** The latest version of each member. It is null while nothing is known. */
  private versions: WeakMap<Operation, Version> | null = null;
  private patienceLeft = 0;
  private isHearing = false;

  constructor(private readonly context: Context) {
    context.watch((change) => this.hear(change));
  }

  answersAbout(member: Operation, lifetime: Lifetime): Map<string, unknown> {
    this.patienceLeft = Math.max(this.patienceLeft, PATIENCE[lifetime]);
    this.versions ??= new WeakMap();
    const latest = this.versions.get(member);
    const isTrusted = lifetime === 'across-reverts';
    if (latest?.editsSince === 0 && (isTrusted || !latest.isRestored)) return latest.answers;
    // Two versions serve a loop of trial and revert. More would pile up as edits are kept.
    const earlier = isTrusted ? latest : undefined;
    if (earlier !== undefined) earlier.earlier = undefined;
    const answers = new Map<string, unknown>();
    this.versions.set(member, { answers, editsSince: 0, isRestored: false, earlier });
    return answers;
  }

  private hear(change: Change): void {
    if (this.versions === null || !isIrChange(change)) return;
    this.patienceLeft--;
    // If the stack ran out in here, this is the same change again, and the counts cannot be trusted.
    const wasCutShort = this.isHearing;
    this.isHearing = true;
    // A value's type shows wherever it is used, and it seldom changes.
    if (wasCutShort || this.patienceLeft < 0 || change.target === 'type') this.versions = null;
    else for (const op of operationsAltered(change)) this.followOutwards(op, change);
    this.isHearing = false;
  }

  private followOutwards(altered: Operation | null, change: Change): void {
    for (let op = altered; op !== null; op = op.parent) {
      const latest = this.versions!.get(op);
      if (latest !== undefined) this.follow(op, latest, change);
    }
  }

  /** A revert takes back the latest edit that is in place, so counting tells when a state is back. Other moves do not. */
  private follow(member: Operation, latest: Version, { origin }: Change): void {
    const { isObserved } = this.context;
    if (isObserved && origin === 'edit') {
      latest.editsSince++;
      return;
    }
    const version = latest.editsSince > 0 ? latest : latest.earlier;
    if (isObserved && origin === 'revert' && version !== undefined) {
      version.editsSince--;
      version.isRestored = true;
      this.versions!.set(member, version);
    } else {
      this.versions!.delete(member);
    }
  }
}
