/* The rows in which two texts are shown, in each of the layouts. */
import { pairLines, type Line, type Stretch } from './line-diff.js';

export const LAYOUTS = { diff: 'Diff', split: 'Side by side', before: 'Before', after: 'After' } as const;
export type Layout = keyof typeof LAYOUTS;

export interface Cell extends Line {
  readonly kind: 'same' | 'removed' | 'added';
  /** The same line on the other side, if it was only edited. */
  readonly counterpart?: string;
  /** Where an unchanged line was before. */
  readonly oldNumber?: number;
}

/** It has two cells when the texts are side by side, of which one may be empty, and otherwise one. */
export interface CodeRow {
  readonly cells: readonly (Cell | undefined)[];
}

/** Unchanged lines that are folded away. */
export interface Gap {
  readonly stretch: Stretch;
  readonly hidden: number;
}

const CONTEXT_LINES = 3;
const NUMBER_WIDTH = 5;
const SIGNS = { same: ' ', removed: '−', added: '+' };

export function rowsOf(
  stretches: readonly Stretch[],
  layout: Layout,
  showsAll: (stretch: Stretch) => boolean,
): (CodeRow | Gap)[] {
  return stretches.flatMap((stretch, index): (CodeRow | Gap)[] => {
    if (stretch.isChanged) return changedRows(stretch, layout);
    const rows = stretch.before.map((line, at) =>
      rowOf({ ...line, kind: 'same' }, { ...stretch.after[at], kind: 'same', oldNumber: line.number }, layout),
    );
    // The first line of a function says which it is, so that one always stays.
    const head = index === 0 ? 1 : CONTEXT_LINES;
    const tail = index === stretches.length - 1 ? 0 : CONTEXT_LINES;
    const hidden = rows.length - head - tail;
    if (showsAll(stretch) || hidden < CONTEXT_LINES) return rows;
    return [...rows.slice(0, head), { stretch, hidden }, ...rows.slice(head + hidden)];
  });
}

function changedRows(stretch: Stretch, layout: Layout): CodeRow[] {
  const pairs = pairLines(stretch).map(({ before, after, isEdit }) => {
    const cell = (kind: Cell['kind'], line?: Line, other?: Line): Cell | undefined =>
      line && { ...line, kind, counterpart: isEdit ? other?.text : undefined };
    return [cell('removed', before, after), cell('added', after, before)];
  });
  if (layout === 'split') return pairs.map((cells) => ({ cells }));
  const removed = layout === 'after' ? [] : pairs.flatMap(([cell]) => cell ?? []);
  const added = layout === 'before' ? [] : pairs.flatMap(([, cell]) => cell ?? []);
  return [...removed, ...added].map((cell) => ({ cells: [cell] }));
}

function rowOf(before: Cell, after: Cell, layout: Layout): CodeRow {
  if (layout === 'split') return { cells: [before, after] };
  return { cells: [layout === 'before' ? before : after] };
}

/** What stands before a line: its number, in a diff its number in each text, and its sign. */
export function gutterOf({ kind, number, oldNumber }: Cell, layout: Layout): string {
  const inBothTexts = { same: [oldNumber, number], removed: [number, ''], added: ['', number] }[kind];
  const numbers = layout === 'diff' ? inBothTexts : [number];
  return `${numbers.map((each) => String(each).padStart(NUMBER_WIDTH)).join('')} ${SIGNS[kind]} `;
}
