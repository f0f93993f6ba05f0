/* Comparing two texts, line by line and within a line. */
import { diffArrays } from 'diff/lib/diff/array.js';

export interface Line {
  /** From 1, in its own text. */
  readonly number: number;
  readonly text: string;
}

/** Lines that both texts have, or lines of the first that gave way to lines of the second. */
export interface Stretch {
  readonly isChanged: boolean;
  readonly before: readonly Line[];
  readonly after: readonly Line[];
}

/** Past this many moved lines, finding the shortest diff would hold up the page. All is then shown as changed. */
const MAX_EDIT_LENGTH = 3000;

export function compareLines(beforeTexts: readonly string[], afterTexts: readonly string[]): Stretch[] {
  const before = numbered(beforeTexts);
  const after = numbered(afterTexts);
  const stretches: { isChanged: boolean; before: Line[]; after: Line[] }[] = [];
  let doneBefore = 0;
  let doneAfter = 0;
  const addChanged = (endBefore: number, endAfter: number): void => {
    if (endBefore === doneBefore && endAfter === doneAfter) return;
    stretches.push({
      isChanged: true,
      before: before.slice(doneBefore, endBefore),
      after: after.slice(doneAfter, endAfter),
    });
  };
  for (const [old, now] of commonLines(before, after)) {
    addChanged(old.number - 1, now.number - 1);
    if (stretches.at(-1)?.isChanged !== false) stretches.push({ isChanged: false, before: [], after: [] });
    stretches.at(-1)!.before.push(old);
    stretches.at(-1)!.after.push(now);
    doneBefore = old.number;
    doneAfter = now.number;
  }
  addChanged(before.length, after.length);
  return stretches;
}

function numbered(texts: readonly string[]): Line[] {
  return texts.map((text, index) => ({ number: index + 1, text }));
}

/** Most changed lines are in one text alone. Leaving those out first makes the search short. */
function commonLines(allBefore: readonly Line[], allAfter: readonly Line[]): [Line, Line][] {
  const before = alsoIn(allBefore, allAfter);
  const after = alsoIn(allAfter, allBefore);
  const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text);
  const runs = diffArrays(textsOf(before), textsOf(after), { maxEditLength: MAX_EDIT_LENGTH }) ?? [];
  const pairs: [Line, Line][] = [];
  let atBefore = 0;
  let atAfter = 0;
  for (const { added, removed, count } of runs) {
    if (!added && !removed) for (let at = 0; at < count; at++) pairs.push([before[atBefore + at], after[atAfter + at]]);
    if (!added) atBefore += count;
    if (!removed) atAfter += count;
  }
  return pairs;
}

function alsoIn(lines: readonly Line[], others: readonly Line[]): Line[] {
  const texts = new Set(others.map(({ text }) => text));
  return lines.filter(({ text }) => texts.has(text));
}

/** What a line defines, such as `%3 =`, or else its first word. */
const HEAD = /^\s*(\S+)/;

/**
 * Lines up a changed stretch. A line that was edited stands beside what it became, and the others fill the rows between.
 * `isEdit` tells the two kinds of row apart.
 */
export function pairLines({ before, after }: Stretch): { before?: Line; after?: Line; isEdit: boolean }[] {
  const heads = (lines: readonly Line[]): Line[] =>
    lines.map(({ text }, index) => ({ number: index, text: HEAD.exec(text)?.[1] ?? '' }));
  const rows: ReturnType<typeof pairLines> = [];
  let atBefore = 0;
  let atAfter = 0;
  const fillUpTo = (endBefore: number, endAfter: number): void => {
    while (atBefore < endBefore || atAfter < endAfter) {
      const old = atBefore < endBefore ? before[atBefore++] : undefined;
      const now = atAfter < endAfter ? after[atAfter++] : undefined;
      rows.push({ before: old, after: now, isEdit: false });
    }
  };
  for (const [old, now] of commonLines(heads(before), heads(after))) {
    fillUpTo(old.number, now.number);
    rows.push({ before: before[atBefore++], after: after[atAfter++], isEdit: true });
  }
  fillUpTo(before.length, after.length);
  return rows;
}
