/* The second view: the attempts that pass the filters, beside the one that is chosen. */
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { go, linkTo, type Address } from './address.js';
import { AttemptDetails, FunctionHeading, WholeRun } from './details.js';
import { findAttempts, OUTCOME_FILTERS } from './filter.js';
import { counted } from './format.js';
import type { Attempt, History } from './history.js';
import { Tree } from './tree.js';

export function Attempts({ history, address }: { history: History; address: Address }): VNode {
  const { search, pass, outcome, order } = address;
  const part = history.partNamed(address.function);
  const { count, roots } = useMemo(() => findAttempts(history, address), [search, pass, outcome, order, part]);
  const asked = history.attempts[Number(address.step) - 1] as Attempt | undefined;
  const attempt = address.step || address.function ? asked : roots.at(0);
  const details = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const pane = details.current!;
    pane.scrollTop = 0;
    const change = attempt && pane.querySelector('.cell.removed, .cell.added');
    const below = change ? change.getBoundingClientRect().bottom - pane.getBoundingClientRect().top : 0;
    if (below > pane.clientHeight) pane.scrollTop = below - pane.clientHeight / 2;
  }, [attempt, part]);

  const select = ({ number }: Attempt, replaces?: boolean): void =>
    go({ ...address, view: undefined, step: String(number) }, { replaces });
  const filter = (key: keyof Address, label: string, choices: readonly (readonly [string, string])[]): VNode => (
    <select
      id={key}
      aria-label={label}
      value={address[key] ?? ''}
      onChange={({ currentTarget }) =>
        go({ ...address, view: 'attempts', step: undefined, [key]: currentTarget.value })
      }
    >
      {choices.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  );
  const named = (names: Iterable<string>): [string, string][] => Array.from(names, (name) => [name, name]);
  return (
    <main class="attempts" tabIndex={-1}>
      <section class="list" aria-label="List of attempts">
        <div class="controls">
          {filter('pass', 'Pass', [['', 'All passes'], ...named(history.data.passes.map(({ name }) => name))])}
          {filter('outcome', 'Outcome', [['', 'All outcomes'], ...named(OUTCOME_FILTERS.keys())])}
          {filter('order', 'Order', [
            ['', 'In order'],
            ['saving', 'By saving'],
          ])}
        </div>
        <p class="status dim">
          <span id="matches" role="status">
            {counted(count, 'attempt')} listed{part && ' for this function'}
          </span>
          {count < history.attempts.length && <a href={linkTo({ view: 'attempts', step: address.step })}>Show all</a>}
          <span class="unit">{history.data.cost.unit}</span>
        </p>
        {count > 0 && <Tree history={history} roots={roots} selected={attempt} part={part} onSelect={select} />}
        <p class="keys dim">
          <kbd>↑</kbd> <kbd>↓</kbd> move, <kbd>→</kbd> unfolds, <kbd>←</kbd> folds
        </p>
      </section>
      <section class="details" ref={details} tabIndex={0} aria-label="Details">
        {address.function && !part && <p class="note">This run has no function {address.function}.</p>}
        {address.step && !asked && <p class="note">This page lists no attempt {address.step}.</p>}
        {!address.step && !address.function && !attempt && <p class="note">No attempt matches.</p>}
        {part && <FunctionHeading history={history} address={address} part={part} />}
        {attempt && <AttemptDetails history={history} address={address} attempt={attempt} />}
        {part && !attempt && <WholeRun history={history} address={address} part={part} />}
      </section>
    </main>
  );
}
