/* The first view: what the run came to, and which passes and functions that is owed to. */
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { CostData, Figure } from '../report-data.js';
import { go, linkTo, type Address } from './address.js';
import { Chart } from './chart.js';
import { wordsOf } from './filter.js';
import { difference, figure } from './format.js';
import { changeInCost, isOutermostWithCost, type Attempt, type History } from './history.js';
import { AttemptLink, PartLink } from './links.js';
import { Table } from './table.js';

const SHORTLIST_LENGTH = 6;

export function Overview({ history, address }: { history: History; address: Address }): VNode {
  const { cost, size, notes, passes } = history.data;
  const failures = useMemo(() => history.attempts.filter(({ fate }) => fate === 'failed'), []);
  const savings = useMemo(() => largestSavings(history), []);
  const words = wordsOf(address.name);
  const parts = history.parts.filter(
    (part) =>
      (part.isUnit || part.kept + part.reverted > 0 || part.saving) &&
      words.every((word) => part.searchText.includes(word)),
  );
  const remarks = [...discrepancyIn(cost), ...notes].join('\n');
  const hasNesting = history.attempts.some(({ parent }) => parent !== undefined);
  return (
    <main class="overview" tabIndex={-1}>
      <Stop history={history} />
      <div class="tiles">
        <CostTile cost={cost} />
        {size && size.unit !== cost.unit && <AmountTile id="size" heading="Size" {...size} />}
        <AttemptsTile history={history} />
      </div>
      {remarks && <p class="note">{remarks}</p>}
      {failures.length > 0 && (
        <section id="failures" class="wide">
          <h2>Failures</h2>
          <Shortlist history={history} attempts={failures} all={{ outcome: 'failed' }} />
        </section>
      )}
      {cost.saving !== undefined && (
        <section class={savings.length === 0 ? 'wide' : ''}>
          <h2>Cost over the run</h2>
          <Chart history={history} />
        </section>
      )}
      {savings.length > 0 && (
        <section id="savings">
          <h2>
            Largest savings <small>in {cost.unit}</small>
          </h2>
          <Shortlist history={history} attempts={savings} all={{ outcome: 'kept', order: 'saving' }} />
        </section>
      )}
      <section>
        <h2>
          By pass <small>savings in {cost.unit}</small>
        </h2>
        <Table
          id="passes"
          heading="Pass"
          rows={passes}
          sortedBy={address.passesBy}
          shownCount={address.passRows}
          onShowMore={(passRows) => go({ ...address, passRows }, { replaces: true })}
          onSort={(passesBy) => go({ ...address, passesBy }, { replaces: true })}
          labelOf={({ name }) => name}
          showName={({ name }) => <a href={linkTo({ pass: name })}>{name}</a>}
          attemptsOf={({ name }) => ({ pass: name })}
        />
        {hasNesting && (
          <p class="dim">
            A saving includes those of the passes that ran inside, so this column does not add up to the total.
          </p>
        )}
      </section>
      <section>
        <div class="heading">
          <h2>
            By function <small>savings in {cost.unit}</small>
          </h2>
          <input
            type="search"
            aria-label="Find a function"
            placeholder="Find a function"
            value={address.name ?? ''}
            onInput={(event) => go({ ...address, name: event.currentTarget.value }, { replaces: true })}
          />
        </div>
        <Table
          id="functions"
          heading="Function"
          rows={parts}
          sortedBy={address.functionsBy}
          shownCount={address.functionRows}
          onShowMore={(functionRows) => go({ ...address, functionRows }, { replaces: true })}
          onSort={(functionsBy) => go({ ...address, functionsBy }, { replaces: true })}
          labelOf={({ label }) => label}
          showName={(part) => (
            <>
              <PartLink part={part} /> {part.isErased && <span class="tag">erased</span>}
            </>
          )}
        />
      </section>
    </main>
  );
}

/** Says that the run has no result, why, and in which attempt it ended. */
function Stop({ history }: { history: History }): VNode | null {
  const { attempts, data } = history;
  if (data.stop === undefined) return null;
  const place = attempts.findLast(({ fate }) => fate === 'running') ?? attempts.find(({ fate }) => fate === 'failed');
  return (
    <section id="stop" class="wide" role="alert">
      <h2 class="failed">
        The run stopped
        {place && (
          <>
            , at <AttemptLink attempt={place} />
          </>
        )}
      </h2>
      <pre>{data.stop}</pre>
    </section>
  );
}

/** A whole program need not cost the sum of its functions, and the page must not hide that. */
function discrepancyIn({ total, saving = 0, unit }: CostData): string[] {
  if (total === undefined || figure(total[0] - total[1]) === figure(saving)) return [];
  const sum = `${figure(saving)} ${unit}`;
  return [
    'The cost above is of the whole program.',
    `The attempts' own savings, measured one by one, add up to ${sum}.`,
  ];
}

function largestSavings({ attempts }: History): Attempt[] {
  return attempts
    .filter((attempt) => attempt.fate === 'kept' && isOutermostWithCost(attempt) && changeInCost(attempt)! < 0)
    .sort((a, b) => changeInCost(a)! - changeInCost(b)!);
}

/** The first few of the attempts, and a link to `all` of them. */
function Shortlist(props: { history: History; attempts: readonly Attempt[]; all: Address }): VNode {
  const { history, attempts, all } = props;
  return (
    <>
      <ol class="shortlist">
        {attempts.slice(0, SHORTLIST_LENGTH).map((attempt) => (
          <li>
            <div>
              <AttemptLink attempt={attempt} /> <span class="dim">{history.reasonOf(attempt)}</span>
            </div>
            {attempt.cost && <span class="change">{figure(-changeInCost(attempt)!)}</span>}
          </li>
        ))}
      </ol>
      {attempts.length > SHORTLIST_LENGTH && <a href={linkTo(all)}>List them all</a>}
    </>
  );
}

function AmountTile({ id, heading, unit, amounts }: Figure & { id: string; heading: string }): VNode {
  return (
    <section id={id}>
      <h2>
        {heading} <small>in {unit}</small>
      </h2>
      <p class="big">
        {figure(amounts[0])} → {figure(amounts[1])}
      </p>
      <p class={amounts[1] < amounts[0] ? 'kept' : 'dim'}>{difference(amounts)}</p>
    </section>
  );
}

function CostTile({ cost: { unit, total, saving, isPartial } }: { cost: CostData }): VNode {
  if (total) return <AmountTile id="cost" heading="Cost" unit={unit} amounts={total} />;
  return (
    <section id="cost">
      <h2>
        Cost <small>in {unit}</small>
      </h2>
      <p class="big">
        {saving === undefined ? 'Not measured' : `${figure(Math.abs(saving))} ${saving < 0 ? 'added' : 'saved'}`}
      </p>
      <p class="dim">
        {saving !== undefined && 'A sum over kept attempts; the whole program was not measured.'}{' '}
        {isPartial && (
          <>
            Some have no figure, which <code>--stats</code> or <code>measureCost</code> would give them.
          </>
        )}
      </p>
    </section>
  );
}

function AttemptsTile({ history }: { history: History }): VNode {
  const { attempts, kept, reverted, failed } = history.counts;
  const unchanged = attempts - kept - reverted;
  const link = (outcome: string, count: number): VNode => (
    <a class={outcome} href={linkTo({ outcome })}>
      {figure(count)} {outcome}
    </a>
  );
  return (
    <section id="counts">
      <h2>Attempts</h2>
      <p class="big">{figure(attempts)}</p>
      <p class="dim">
        {link('kept', kept)}, {link('reverted', reverted)}
        {failed > 0 && <> (of which {link('failed', failed)})</>}
        {unchanged > 0 && `, ${figure(unchanged)} changed nothing`}
      </p>
    </section>
  );
}
