/* What a page has room for. The least telling gives way first: idle trials, then details, rows, and failures last. */
import type { Attempt } from '../pipeline/attempt.js';
import { BYTES_OF_VIEWER } from './page.js';
import type { TextStore } from './text-store.js';

/** How much of the page may be full when each of these is still added. The rest is for failures, and whole functions. */
const SHARE_FOR_INNER_DETAILS = 0.55;
const SHARE_FOR_OUTER_DETAILS = 0.7;
const SHARE_FOR_ROWS = 0.8;
export const WHOLE_PAGE = 1;

/** A search makes idle trials without end, and printing one takes longer than making it. So only the first are shown. */
const IDLE_TRIALS_LISTED = 10_000;
const IDLE_TRIALS_DETAILED_PER_PASS = 25;

const BYTES_PER_ROW = 40;
const BYTES_PER_REFERENCE = 7;

export class Room {
  private bytes = BYTES_OF_VIEWER;
  private readonly idleTrialsByPass = new Map<string, number>();
  private idleTrials = 0;
  private readonly omitted = { rows: 0, details: 0, idleRows: 0, idleDetails: 0 };

  constructor(
    private readonly maxBytes: number,
    private readonly store: TextStore,
  ) {}

  isBelow(share: number): boolean {
    return this.bytes + this.store.bytes < this.maxBytes * share;
  }

  /** Whether an attempt that starts is likely to get its details. */
  expectsDetails(attempt: Attempt<unknown>): boolean {
    return this.isBelow(shareForDetails(attempt)) && !this.hasEnoughIdleTrials(attempt.pass);
  }

  /** How much of a decided attempt the page shows. One that has listed attempts inside it is always listed. */
  admit(attempt: Attempt<unknown>, hasInnerRows: boolean): 'nothing' | 'row' | 'details' {
    const { omitted } = this;
    const isIdle = !hasInnerRows && isIdleTrial(attempt);
    if (isIdle && this.idleTrials === IDLE_TRIALS_LISTED) {
      omitted.idleRows++;
      return 'nothing';
    }
    if (!hasInnerRows && !this.isBelow(attempt.outcome === 'failed' ? WHOLE_PAGE : SHARE_FOR_ROWS)) {
      omitted.rows++;
      return 'nothing';
    }
    this.bytes += BYTES_PER_ROW;
    if (isIdle) {
      this.idleTrials++;
      if (this.hasEnoughIdleTrials(attempt.pass)) {
        omitted.idleDetails++;
        return 'row';
      }
      this.idleTrialsByPass.set(attempt.pass, (this.idleTrialsByPass.get(attempt.pass) ?? 0) + 1);
    }
    if (this.isBelow(shareForDetails(attempt))) return 'details';
    omitted.details++;
    return 'row';
  }

  spend(references: number): void {
    this.bytes += BYTES_PER_REFERENCE * references;
  }

  /** Says what was left out. */
  notes(omittedTexts: number): string[] {
    const { rows, details, idleRows, idleDetails } = this.omitted;
    const forSize = listed([
      [details, 'the diffs and events of # attempts'],
      [rows, '# attempts altogether'],
      [omittedTexts, 'the whole text of # functions'],
    ]);
    const asIdle = listed([
      [idleDetails, '# are listed without their diffs'],
      [idleRows, '# are only counted'],
    ]);
    const megabytes = (this.maxBytes / 1e6).toPrecision(2);
    return [
      forSize && `To stay near ${megabytes} MB, this page leaves out ${forSize}. The tables count every attempt.`,
      asIdle && `Of the trials that saved nothing, ${asIdle}.`,
    ].filter((note) => note !== '');
  }

  private hasEnoughIdleTrials(pass: string): boolean {
    return this.idleTrialsByPass.get(pass) === IDLE_TRIALS_DETAILED_PER_PASS;
  }
}

/** An attempt that was judged by its cost, and saved nothing. */
function isIdleTrial({ outcome, reason, cost }: Attempt<unknown>): boolean {
  if (reason === undefined || cost === undefined) return false;
  return outcome === 'reverted' || (outcome === 'kept' && cost[0] === cost[1]);
}

function shareForDetails({ outcome, parent }: Attempt<unknown>): number {
  if (outcome === 'failed') return WHOLE_PAGE;
  return parent === undefined ? SHARE_FOR_OUTER_DETAILS : SHARE_FOR_INNER_DETAILS;
}

/** Joins the phrases whose count is not zero, each with its count in place of the `#`. */
function listed(phrases: readonly (readonly [count: number, phrase: string])[]): string {
  const said = phrases.filter(([count]) => count > 0);
  return new Intl.ListFormat('en').format(
    said.map(([count, phrase]) => phrase.replace('#', count.toLocaleString('en'))),
  );
}
