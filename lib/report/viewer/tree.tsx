/* The list of attempts. It has the keys of a tree view, and makes elements only for the rows that are in sight. */
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { stepsAround, type History, type Part, type Step } from './history.js';
import { CostChange, Mark } from './links.js';

const ROW_HEIGHT = 26;
const INDENT = 14;
const ROWS_PER_PAGE = 15;
/** Enough to fill a tall screen. */
const ROWS_DRAWN = 100;
const ROWS_ABOVE = 15;

interface TreeRow {
  readonly step: Step;
  readonly depth: number;
  readonly position: number;
  readonly siblingCount: number;
}

interface TreeProps {
  readonly history: History;
  readonly roots: readonly Step[];
  readonly selected: Step | undefined;
  /** The function whose attempts these are, if they are one's. */
  readonly part: Part | undefined;
  /** `isFleeting` is set for the steps that a held key passes. */
  onSelect(step: Step, isFleeting?: boolean): void;
}

export function Tree({ history, roots, selected, part, onSelect }: TreeProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [unfolded, setUnfolded] = useState<ReadonlySet<Step>>(new Set());
  const [firstInSight, setFirstInSight] = useState(0);
  // The steps around the selected one are always open, so that it can be seen.
  const open = useMemo(() => new Set([...unfolded, ...(selected ? stepsAround(selected) : [])]), [unfolded, selected]);
  const rows = useMemo(() => rowsOf(roots, open, 0), [roots, open]);
  const at = rows.findIndex(({ step }) => step === selected);

  useLayoutEffect(() => {
    const tree = element.current!;
    const top = Math.max(at, 0) * ROW_HEIGHT;
    const isFar = Math.abs(top - tree.scrollTop) > tree.clientHeight + ROW_HEIGHT;
    if (isFar) tree.scrollTop = top - tree.clientHeight / 2;
    else tree.scrollTop = Math.min(top, Math.max(tree.scrollTop, top + ROW_HEIGHT - tree.clientHeight));
    setFirstInSight(Math.floor(tree.scrollTop / ROW_HEIGHT));
  }, [selected, roots]);

  const select = (step: Step | undefined, isFleeting?: boolean): void => {
    if (step === undefined) return;
    setUnfolded(open);
    onSelect(step, isFleeting);
  };
  const toggle = (step: Step): void => {
    onSelect(step);
    setUnfolded(new Set(open.has(step) ? [...open].filter((each) => each !== step) : [...open, step]));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const moveTo = (index: number): void =>
      select(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.step, event.repeat);
    const row = rows[at] as TreeRow | undefined;
    const canFold = row !== undefined && row.step.inner.length > 0;
    const isOpen = canFold && open.has(row.step);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + ROWS_PER_PAGE),
      PageUp: () => moveTo(at - ROWS_PER_PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => (canFold && !isOpen ? toggle(row.step) : moveTo(at + 1)),
      ArrowLeft: () => (isOpen ? toggle(row.step) : row?.depth ? select(row.step.parent) : moveTo(at - 1)),
      Enter: () => canFold && toggle(row.step),
    };
    const action = actions[event.key];
    if (action === undefined) return;
    event.preventDefault();
    action();
  };

  const showRow = (index: number): VNode => {
    const { step, depth, position, siblingCount } = rows[index];
    const canFold = step.inner.length > 0;
    const reason = history.reasonOf(step);
    // An inner step mostly runs on the same function as the step around it.
    const usualPart = depth > 0 ? step.parent!.part : part;
    return (
      <div
        key={step.number}
        id={`row-${step.number}`}
        role="treeitem"
        aria-level={depth + 1}
        aria-posinset={position + 1}
        aria-setsize={siblingCount}
        aria-selected={step === selected}
        aria-expanded={canFold ? open.has(step) : undefined}
        title={`${step.pass} on ${step.part.label}: ${step.fate}${reason && `\n${reason}`}`}
        style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px`, paddingLeft: `${depth * INDENT}px` }}
        onClick={({ target }) => {
          const folds = step === selected || !open.has(step) || (target as Element).matches('.fold');
          if (canFold && folds) toggle(step);
          else select(step);
        }}
      >
        <span class="fold" />
        <Mark fate={step.fate} />
        <span class="pass">{step.pass}</span>
        {part && step.part !== part && step.named.includes(part) && <span class="tag">as callee</span>}
        <span class="about">
          {step.part !== usualPart && <span class="name">{step.part.label}</span>} <span class="dim">{reason}</span>
        </span>
        <CostChange step={step} />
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

function rowsOf(steps: readonly Step[], open: ReadonlySet<Step>, depth: number): TreeRow[] {
  return steps.flatMap((step, position) => {
    const row = { step, depth, position, siblingCount: steps.length };
    return open.has(step) ? [row, ...rowsOf(step.inner, open, depth + 1)] : row;
  });
}
