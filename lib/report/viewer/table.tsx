import type { ComponentChild, VNode } from 'preact';
import type { Row } from '../report-data.js';
import { linkTo, type Address } from './address.js';
import { figure } from './format.js';

const ROWS_AT_ONCE = 15;
/** Each click on "Show more" multiplies the rows by this. */
const GROWTH = 20;
const COLUMNS = { attempts: 'Attempts', kept: 'Kept', reverted: 'Reverted', failed: 'Failed', saving: 'Saving' };
type Column = keyof typeof COLUMNS;

interface TableProps<Item extends Row> {
  readonly id: string;
  readonly heading: string;
  readonly rows: readonly Item[];
  /** A column, with a minus in front for the reverse of its usual order. */
  readonly sortedBy: string | undefined;
  onSort(sortedBy: string): void;
  /** How many rows to show, if more than at first. */
  readonly shownCount: string | undefined;
  onShowMore(shownCount: string): void;
  labelOf(row: Item): string;
  showName(row: Item): ComponentChild;
  /** The list of a row's attempts, if there is one that its counts can lead to. */
  attemptsOf?(row: Item): Address;
}

/** Totals by pass or by function. Names are sorted upwards at first, and figures downwards. */
export function Table<Item extends Row>(props: TableProps<Item>): VNode {
  const { rows, sortedBy = 'saving', labelOf } = props;
  const limit = Number(props.shownCount) || ROWS_AT_ONCE;
  const isReversed = sortedBy.startsWith('-');
  const column = sortedBy.replace('-', '');
  const isByFigure = Object.hasOwn(COLUMNS, column);
  const sorted = rows.toSorted((a, b) =>
    isByFigure ? (b[column as Column] ?? 0) - (a[column as Column] ?? 0) : labelOf(a).localeCompare(labelOf(b)),
  );
  if (isReversed) sorted.reverse();
  const largest = rows.reduce((most, { saving = 0 }) => Math.max(most, saving), 0);
  const counts = (['attempts', 'kept', 'reverted', 'failed'] as const).filter(
    (key) => key !== 'failed' || rows.some(({ failed }) => failed > 0),
  );
  const hasCosts = rows.some(({ cost }) => cost !== undefined);

  const header = (key: string, label: string): VNode => {
    const order = isByFigure === isReversed ? 'ascending' : 'descending';
    return (
      <th scope="col" aria-sort={key === column ? order : undefined}>
        <button onClick={() => props.onSort(key === sortedBy ? `-${key}` : key)}>{label}</button>
      </th>
    );
  };
  const count = (row: Item, key: (typeof counts)[number]): ComponentChild => {
    if (key === 'attempts' || row[key] === 0 || props.attemptsOf === undefined) return figure(row[key]);
    return <a href={linkTo({ ...props.attemptsOf(row), outcome: key })}>{figure(row[key])}</a>;
  };
  return (
    <>
      <table id={props.id}>
        <thead>
          <tr>
            {header('name', props.heading)}
            {counts.map((key) => header(key, COLUMNS[key]))}
            {hasCosts && (
              <th scope="col" class="costs">
                Cost
              </th>
            )}
            {header('saving', COLUMNS.saving)}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, limit).map((row) => (
            <tr key={row.name}>
              <th scope="row">{props.showName(row)}</th>
              {counts.map((key) => (
                <td>{count(row, key)}</td>
              ))}
              {hasCosts && <td class="costs">{row.cost?.map(figure).join(' → ')}</td>}
              <Saving row={row} largest={largest} />
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <button onClick={() => props.onShowMore(String(GROWTH * limit))}>Show more of the {figure(rows.length)}</button>
      )}
    </>
  );
}

function Saving({ row, largest }: { row: Row; largest: number }): VNode {
  if (row.saving === undefined && (row.kept > 0 || row.isUnmeasured)) return <td class="dim">not measured</td>;
  const { saving = 0 } = row;
  const width = `${(100 * Math.abs(saving)) / (largest || 1)}%`;
  return (
    <td class="saving">
      <span class={saving < 0 ? 'bar loss' : 'bar'} style={{ width }} />
      {figure(saving)}
    </td>
  );
}
