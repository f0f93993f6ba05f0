/* The list of attempts. It has the keys of a tree view, and makes elements only for the rows that are in sight. */
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { attemptsAround, titleOf, type Attempt, type History, type Part } from './history.js';
import { CostChange, Mark } from './links.js';

const ROW_HEIGHT = 26;
const INDENT = 14;
const ROWS_PER_PAGE = 15;
/** Enough to fill a tall screen. */
const ROWS_DRAWN = 100;
const ROWS_ABOVE = 15;

interface TreeRow {
  readonly attempt: Attempt;
  readonly depth: number;
  readonly position: number;
  readonly siblingCount: number;
}

interface TreeProps {
  readonly history: History;
  readonly roots: readonly Attempt[];
  readonly selected: Attempt | undefined;
  /** The function whose attempts these are, if they are one's. */
  readonly part: Part | undefined;
  /** `isFleeting` is set for the attempts that a held key passes. */
  onSelect(attempt: Attempt, isFleeting?: boolean): void;
}

export function Tree({ history, roots, selected, part, onSelect }: TreeProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [unfolded, setUnfolded] = useState<ReadonlySet<Attempt>>(new Set());
  const [firstInSight, setFirstInSight] = useState(0);
  // The attempts around the selected one are always open, so that it can be seen.
  const around = useMemo(() => (selected ? attemptsAround(selected) : []), [selected]);
  const open = useMemo(() => new Set([...unfolded, ...around]), [unfolded, around]);
  const rows = useMemo(() => rowsOf(roots, open, 0), [roots, open]);
  const at = rows.findIndex(({ attempt }) => attempt === selected);

  useLayoutEffect(() => {
    const tree = element.current!;
    const top = Math.max(at, 0) * ROW_HEIGHT;
    const isFar = Math.abs(top - tree.scrollTop) > tree.clientHeight + ROW_HEIGHT;
    if (isFar) tree.scrollTop = top - tree.clientHeight / 2;
    else tree.scrollTop = Math.min(top, Math.max(tree.scrollTop, top + ROW_HEIGHT - tree.clientHeight));
    setFirstInSight(Math.floor(tree.scrollTop / ROW_HEIGHT));
  }, [selected, roots]);

  const select = (attempt: Attempt | undefined, isFleeting?: boolean): void => {
    if (attempt === undefined) return;
    setUnfolded(open);
    onSelect(attempt, isFleeting);
  };
  const toggle = (attempt: Attempt): void => {
    onSelect(attempt);
    setUnfolded(new Set(open.has(attempt) ? [...open].filter((each) => each !== attempt) : [...open, attempt]));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const moveTo = (index: number): void =>
      select(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.attempt, event.repeat);
    const row = rows[at] as TreeRow | undefined;
    const canFold = row !== undefined && row.attempt.inner.length > 0;
    const isOpen = canFold && open.has(row.attempt);
    const moveOut = (): void => (row?.depth ? select(row.attempt.parent) : moveTo(at - 1));
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + ROWS_PER_PAGE),
      PageUp: () => moveTo(at - ROWS_PER_PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => (canFold && !isOpen ? toggle(row.attempt) : moveTo(at + 1)),
      ArrowLeft: () => (isOpen ? toggle(row.attempt) : moveOut()),
      Enter: () => canFold && toggle(row.attempt),
    };
    const action = actions[event.key];
    if (action === undefined) return;
    event.preventDefault();
    action();
  };

  const showRow = (index: number): VNode => {
    const { attempt, depth, position, siblingCount } = rows[index];
    const canFold = attempt.inner.length > 0;
    const reason = history.reasonOf(attempt);
    // An inner attempt mostly runs on the same function as the attempt around it.
    const usualPart = depth > 0 ? attempt.parent!.part : part;
    return (
      <div
        key={attempt.number}
        id={`row-${attempt.number}`}
        role="treeitem"
        aria-level={depth + 1}
        aria-posinset={position + 1}
        aria-setsize={siblingCount}
        aria-selected={attempt === selected}
        aria-expanded={canFold ? open.has(attempt) : undefined}
        title={`${attempt.pass} on ${attempt.part.label}: ${attempt.fate}${reason && `\n${reason}`}`}
        style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px`, paddingLeft: `${depth * INDENT}px` }}
        onClick={({ target }) => {
          const folds = attempt === selected || !open.has(attempt) || (target as Element).matches('.fold');
          if (canFold && folds) toggle(attempt);
          else select(attempt);
        }}
      >
        <span class="fold" />
        <Mark fate={attempt.fate} />
        <span class="pass">{titleOf(attempt)}</span>
        {part && attempt.part !== part && attempt.named.includes(part) && <span class="tag">as callee</span>}
        <span class="about">
          {attempt.part !== usualPart && <span class="name">{attempt.part.label}</span>}{' '}
          <span class="dim">{reason}</span>
        </span>
        <CostChange attempt={attempt} />
      </div>
    );
  };
  const first = Math.max(firstInSight - ROWS_ABOVE, 0);
  const drawn = [...rows.keys()].filter((index) => index === at || (index >= first && index < first + ROWS_DRAWN));
  return (
    <div
      id="tree"
      ref={element}
      role="tree"
      tabIndex={0}
      aria-label="Attempts"
      aria-activedescendant={at < 0 ? undefined : `row-${selected!.number}`}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setFirstInSight(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <div role="none" style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
        {drawn.map(showRow)}
      </div>
    </div>
  );
}

function rowsOf(attempts: readonly Attempt[], open: ReadonlySet<Attempt>, depth: number): TreeRow[] {
  return attempts.flatMap((attempt, position) => {
    const row = { attempt, depth, position, siblingCount: attempts.length };
    return open.has(attempt) ? [row, ...rowsOf(attempt.inner, open, depth + 1)] : row;
  });
}
