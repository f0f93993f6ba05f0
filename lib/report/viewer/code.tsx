/* The text of a function before and after, and the controls for how it is shown. */
import type { ComponentChild, VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { ABSENT } from '../report-data.js';
import { go, type Address } from './address.js';
import { gutterOf, LAYOUTS, rowsOf, type Cell, type Layout } from './code-rows.js';
import { counted, figure } from './format.js';
import type { Edit, History } from './history.js';
import { compareLines, type Stretch } from './line-diff.js';
import { PartLink } from './links.js';

/** A function can have a hundred thousand lines, which no browser lays out at once. */
const ROWS_AT_ONCE = 200;
const EDITS_AT_ONCE = 10;
const MIN_WIDTH_FOR_SPLIT = 900;
/** The name of a value, a block or a global; a word; or any other character. */
const TOKEN = /[%@^](?:"[^"]*"|[-\w$.]+)|[-\w$.]+|[^]/g;
const VALUE = /^[%@^]./;

interface Manner {
  readonly layout: Layout;
  readonly showsAll: boolean;
  readonly highlighted: string;
}

/** The view of a function starts with its whole text, side by side. That of an attempt starts with a diff. */
export function Edits(props: { history: History; address: Address; edits: readonly Edit[] }): VNode {
  const { history, address, edits } = props;
  const [highlighted, highlight] = useState('');
  const [limit, setLimit] = useState(EDITS_AT_ONCE);
  const usual = address.function && innerWidth >= MIN_WIDTH_FOR_SPLIT ? 'split' : 'diff';
  const layout = Object.hasOwn(LAYOUTS, address.layout ?? '') ? (address.layout as Layout) : usual;
  const showsAll = address.lines ? address.lines === 'all' : address.function !== undefined;
  const onPointerOver = ({ target }: PointerEvent): void => {
    const value = (target as Element).closest<HTMLElement>('.value');
    if (value) value.title = history.partNamed(value.textContent)?.demangled ?? '';
  };
  const onClick = ({ target }: MouseEvent): void => {
    const name = (target as Element).closest('.value')?.textContent;
    if (name) highlight(name === highlighted ? '' : name);
  };
  return (
    <>
      <div class="controls">
        <div class="choice" role="radiogroup" aria-label="Layout">
          {Object.entries(LAYOUTS).map(([key, label]) => (
            <label>
              <input
                type="radio"
                name="layout"
                checked={key === layout}
                onChange={() => go({ ...address, layout: key }, { replaces: true })}
              />
              {label}
            </label>
          ))}
        </div>
        <label>
          <input
            type="checkbox"
            checked={showsAll}
            onChange={() => go({ ...address, lines: showsAll ? 'changed' : 'all' }, { replaces: true })}
          />
          Whole text
        </label>
        <input
          type="text"
          size={16}
          aria-label="Highlight a value"
          placeholder="Highlight a value"
          value={highlighted}
          onInput={(event) => highlight(event.currentTarget.value)}
        />
      </div>
      <div id="diff" onClick={onClick} onPointerOver={onPointerOver}>
        {edits.slice(0, limit).map((edit) => (
          <Code
            key={`${edit.before} ${edit.after}`}
            history={history}
            edit={edit}
            manner={{ layout, showsAll, highlighted: highlighted.trim() }}
          />
        ))}
      </div>
      {edits.length > limit && (
        <button onClick={() => setLimit(2 * limit)}>Show more of the {figure(edits.length)} that changed</button>
      )}
    </>
  );
}

function Code({ history, edit, manner }: { history: History; edit: Edit; manner: Manner }): VNode {
  const { layout, showsAll } = manner;
  const [opened, setOpened] = useState<readonly Stretch[]>([]);
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const stretches = useMemo(() => compareLines(history.linesOf(edit.before), history.linesOf(edit.after)), []);
  const rows = useMemo(
    () => rowsOf(stretches, layout, (stretch) => showsAll || opened.includes(stretch)),
    [layout, showsAll, opened],
  );
  return (
    <section class="code">
      <header>
        <PartLink part={edit.part} />
        <span class="dim">{summaryOf(edit, stretches)}</span>
      </header>
      {layout === 'split' && (
        <div class="line sides">
          <span>Before</span>
          <span>After</span>
        </div>
      )}
      {rows.slice(0, limit).map((row) =>
        'cells' in row ? (
          <div class="line">{row.cells.map((cell) => showCell(cell, manner))}</div>
        ) : (
          <button class="gap" onClick={() => setOpened([...opened, row.stretch])}>
            Show {counted(row.hidden, 'unchanged line')}
          </button>
        ),
      )}
      {rows.length > limit && <MoreRows key={limit} count={rows.length - limit} onWanted={() => setLimit(2 * limit)} />}
    </section>
  );
}

/** Stands for the rows that are not drawn yet, and asks for them when it comes into sight. */
function MoreRows({ count, onWanted }: { count: number; onWanted(): void }): VNode {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && onWanted());
    observer.observe(button.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <button class="gap" ref={button} onClick={onWanted}>
      Show more of the {counted(count, 'further line')}
    </button>
  );
}

function summaryOf({ before, after }: Edit, stretches: readonly Stretch[]): string {
  const changed = stretches.filter(({ isChanged }) => isChanged);
  const count = (side: 'before' | 'after'): number => changed.reduce((sum, each) => sum + each[side].length, 0);
  if (changed.length === 0) return 'the same before and after';
  if (after === ABSENT) return `erased, ${counted(count('before'), 'line')}`;
  if (before === ABSENT) return `new, ${counted(count('after'), 'line')}`;
  return `${counted(count('before'), 'line')} out, ${figure(count('after'))} in`;
}

function showCell(cell: Cell | undefined, { layout, highlighted }: Manner): VNode {
  if (cell === undefined) return <div class="cell empty" />;
  const tokens = tokensOf(cell.text);
  const [start, end] = cell.counterpart === undefined ? [0, 0] : differingRange(tokens, tokensOf(cell.counterpart));
  const Text = ({ same: 'span', removed: 'del', added: 'ins' } as const)[cell.kind];
  return (
    <div class={`cell ${cell.kind}`} data-gutter={gutterOf(cell, layout)}>
      <Text>
        {showTokens(tokens.slice(0, start), highlighted)}
        {start < end && <mark>{showTokens(tokens.slice(start, end), highlighted)}</mark>}
        {showTokens(tokens.slice(end), highlighted)}
      </Text>
    </div>
  );
}

function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** The tokens that are left once those that both lines start and end with are set aside. */
function differingRange(tokens: readonly string[], others: readonly string[]): [start: number, end: number] {
  const shorter = Math.min(tokens.length, others.length);
  let start = 0;
  while (start < shorter && tokens[start] === others[start]) start++;
  let tail = 0;
  while (start + tail < shorter && tokens.at(-1 - tail) === others.at(-1 - tail)) tail++;
  return [start, tokens.length - tail];
}

/** A label has no sigil where it is defined, so a name is highlighted with or without one. */
function showTokens(tokens: readonly string[], highlighted: string): ComponentChild[] {
  const children: ComponentChild[] = [];
  let plain = '';
  for (const [at, token] of tokens.entries()) {
    const isLit = token === highlighted || (tokens[at + 1] === ':' && `%${token}` === highlighted);
    if (isLit || VALUE.test(token)) {
      children.push(plain, <span class={isLit ? 'value lit' : 'value'}>{token}</span>);
      plain = '';
    } else {
      plain += token;
    }
  }
  return [...children, plain];
}
