/* Ways to pair the operations of two lists. Each leaves alone the pairs that have been made already. */
import type { Fingerprint } from './fingerprints.js';
import { commonSubsequence, longestRising } from './sequences.js';

type Key = (print: Fingerprint) => number | undefined;

/** Makes a pair, if both are free and edits can turn the one into the other. It says whether it did. */
export function pair(old: Fingerprint, wanted: Fingerprint): boolean {
  if (old.partner !== undefined || wanted.partner !== undefined) return false;
  const { op } = wanted;
  if (old.op.name !== op.name || old.op.resultCount !== op.resultCount || old.op.regions.length !== op.regions.length)
    return false;
  old.partner = wanted;
  wanted.partner = old;
  return true;
}

/** Some operations of the target and of the source, each in program order. */
export class Lists {
  constructor(
    private readonly olds: readonly Fingerprint[],
    private readonly wanteds: readonly Fingerprint[],
  ) {}

  filter(keeps: (print: Fingerprint) => boolean): Lists {
    return new Lists(this.olds.filter(keeps), this.wanteds.filter(keeps));
  }

  /** Pairs them all, if the two lists have the same keys in the same order. */
  pairIfEqual(key: Key): void {
    const { olds, wanteds } = this;
    if (olds.length !== wanteds.length || olds.some((old, index) => key(old) !== key(wanteds[index]))) return;
    olds.forEach((old, index) => pair(old, wanteds[index]));
  }

  /** Pairs those whose key is found once on each side, wherever they are. This is what finds moves. */
  pairUnique(key: Key): void {
    const olds = uniqueByKey(this.olds, key);
    if (olds.size === 0) return;
    for (const [hash, wanted] of uniqueByKey(this.wanteds, key)) {
      const old = olds.get(hash);
      if (old && wanted) pair(old, wanted);
    }
  }

  /** Pairs the neighbours of each pair, as far as their keys agree. So a run that has moved is found as a whole. */
  pairNeighbours(key: Key): void {
    const { olds, wanteds } = this;
    if (!this.prepare()) return;
    const extend = (wanted: Fingerprint, direction: number): void => {
      const old = wanted.partner && olds[wanted.partner.index + direction];
      const next = wanteds[wanted.index + direction];
      if (old && next && key(old) === key(next)) pair(old, next);
    };
    for (const wanted of wanteds) extend(wanted, 1);
    for (const wanted of wanteds.toReversed()) extend(wanted, -1);
  }

  /** Takes the pairs that have kept their order as fixed, and pairs equal keys in each gap between two of them. */
  pairInGaps(key: (print: Fingerprint) => number): void {
    const { olds, wanteds } = this;
    if (!this.prepare()) return;
    const fixed = longestRising(wanteds.map(({ partner }) => partner?.index ?? -1));
    let oldStart = 0;
    let wantedStart = 0;
    for (const wantedEnd of [...fixed, wanteds.length]) {
      const oldEnd = wanteds[wantedEnd]?.partner!.index ?? olds.length;
      if (oldStart < oldEnd && wantedStart < wantedEnd) {
        const left = olds.slice(oldStart, oldEnd).filter(isFree);
        const right = wanteds.slice(wantedStart, wantedEnd).filter(isFree);
        for (const [old, wanted] of commonSubsequence(left.map(key), right.map(key))) pair(left[old], right[wanted]);
      }
      oldStart = oldEnd + 1;
      wantedStart = wantedEnd + 1;
    }
  }

  /** Numbers both lists, if each has something left to pair. A partner that is not in the list gets no number. */
  private prepare(): boolean {
    const { olds, wanteds } = this;
    if (!olds.some(isFree) || !wanteds.some(isFree)) return false;
    for (const { partner } of wanteds) if (partner !== undefined) partner.index = -Infinity;
    for (const list of [olds, wanteds]) for (let index = 0; index < list.length; index++) list[index].index = index;
    return true;
  }
}

export function isFree(print: Fingerprint): boolean {
  return print.partner === undefined;
}

/** The free operations by key; null for a key that several have. */
function uniqueByKey(prints: readonly Fingerprint[], key: Key): Map<number, Fingerprint | null> {
  const found = new Map<number, Fingerprint | null>();
  for (const print of prints) {
    const hash = isFree(print) ? key(print) : undefined;
    if (hash !== undefined) found.set(hash, found.has(hash) ? null : print);
  }
  return found;
}

/** Counts the evidence for possible pairs. */
export class Votes<Item> {
  private readonly counts = new Map<Item, Map<Item, number>>();

  add(old: Item, wanted: Item): void {
    let counts = this.counts.get(wanted);
    if (counts === undefined) {
      counts = new Map();
      this.counts.set(wanted, counts);
    }
    counts.set(old, (counts.get(old) ?? 0) + 1);
  }

  /** Offers each pair that has a vote, from the most votes to the fewest. */
  elect(offer: (old: Item, wanted: Item) => void): void {
    const candidates: { old: Item; wanted: Item; count: number }[] = [];
    for (const [wanted, counts] of this.counts)
      for (const [old, count] of counts) candidates.push({ old, wanted, count });
    candidates.sort((left, right) => right.count - left.count);
    for (const { old, wanted } of candidates) offer(old, wanted);
  }
}
