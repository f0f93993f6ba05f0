/* The second view: the attempts that pass the filters, beside the one that is chosen. */
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { go, linkTo, type Address } from './address.js';
import { FunctionHeading, StepDetails, WholeRun } from './details.js';
import { findSteps, OUTCOME_FILTERS } from './filter.js';
import { counted } from './format.js';
import type { History, Step } from './history.js';
import { Tree } from './tree.js';

export function Attempts({ history, address }: { history: History; address: Address }): VNode {
  const { search, pass, outcome, order } = address;
  const part = history.partNamed(address.function);
  const { count, roots } = useMemo(() => findSteps(history, address), [search, pass, outcome, order, part]);
  const asked = history.steps[Number(address.step) - 1] as Step | undefined;
  const step = address.step || address.function ? asked : roots.at(0);
  const details = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    details.current!.scrollTop = 0;
  }, [step, part]);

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
            {counted(count, 'step')}
            {part && ' touched this function'}
          </span>
          {count < history.steps.length && <a href={linkTo({ view: 'attempts', step: address.step })}>Show all</a>}
          <span class="unit">{history.data.cost.unit}</span>
        </p>
        {count > 0 && (
          <Tree
            history={history}
            roots={roots}
            selected={step}
            part={part}
            onSelect={({ number }, isFleeting) => go({ ...address, view: undefined, step: String(number) }, isFleeting)}
          />
        )}
        <p class="keys dim">
          <kbd>↑</kbd> <kbd>↓</kbd> move, <kbd>→</kbd> unfolds, <kbd>←</kbd> folds
        </p>
      </section>
      <section class="details" ref={details} tabIndex={0} aria-label="Details">
        {address.function && !part && <p class="note">This run has no function {address.function}.</p>}
        {address.step && !asked && <p class="note">This page has no step {address.step}.</p>}
        {!address.step && !address.function && !step && <p class="note">No step matches.</p>}
        {part && <FunctionHeading history={history} address={address} part={part} />}
        {step && <StepDetails history={history} address={address} step={step} />}
        {part && !step && <WholeRun history={history} address={address} part={part} />}
      </section>
    </main>
  );
}
