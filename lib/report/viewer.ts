/// <reference lib="dom" />
import type { ReportData } from './report-data.js';

/** The page's script. Its source is copied into the page, so it must use nothing from outside itself. */
export function runViewer({ title, summary, omitted, strings, steps }: ReportData): void {
  const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
  const element = (tag: string, className: string, text = ''): HTMLElement =>
    Object.assign(document.createElement(tag), { className, textContent: text });
  const [unitFilter, passFilter, outcomeFilter] = ['unit', 'pass', 'outcome'].map((id) => byId<HTMLInputElement>(id));
  const chart = byId<HTMLCanvasElement>('chart');
  const outermost = steps.flatMap((step, index) => (step.parent < 0 ? index : []));
  const chain = (index: number): number[] => (index < 0 ? [] : [...chain(steps[index].parent), index]);
  const rows = new Map<number, HTMLElement>();
  let matches: number[] = [];
  let selected = -1;

  function makeRow(index: number, depth: number): HTMLElement {
    const { pass, unit, outcome, reason, cost } = steps[index];
    const row = element('div', 'row');
    const delta = cost[1] - cost[0];
    const mark = { kept: '\u2713', reverted: '\u21b6', failed: '\u2717' }[outcome] ?? '\u00b7';
    row.append(
      element('span', 'fold', steps[index + 1]?.parent === index ? '\u25b8' : ''),
      element('span', outcome, `${mark} ${strings[pass]}`),
      element('span', 'unit', [strings[unit], strings[reason]].filter(Boolean).join(', ')),
      element('span', 'delta', delta > 0 ? `+${delta}` : String(delta)),
    );
    row.style.paddingLeft = `${8 + 16 * depth}px`;
    row.role = 'treeitem';
    row.onclick = () => select(index);
    rows.set(index, row);
    return row;
  }

  function fits(index: number): boolean {
    const { unit, pass, outcome } = steps[index];
    return (
      strings[unit].includes(unitFilter.value) &&
      [strings[pass], ''].includes(passFilter.value) &&
      [outcome, ''].includes(outcomeFilter.value)
    );
  }

  function applyFilters(): void {
    matches = [...steps.keys()].filter(fits);
    rows.clear();
    const list = document.createDocumentFragment();
    for (const index of matches) if (!chain(steps[index].parent).some(fits)) list.append(makeRow(index, 0));
    byId('tree').replaceChildren(list);
    select(matches.includes(selected) ? selected : (matches[0] ?? -1));
  }

  /** Inner steps get their rows when the step around them is first visited. */
  function unfold(index: number): void {
    const row = rows.get(index);
    if (row === undefined || row.ariaExpanded) return;
    row.ariaExpanded = 'true';
    const children = matches.filter(
      (each) => each > index && !rows.has(each) && chain(steps[each].parent).findLast(fits) === index,
    );
    row.after(...children.map((child) => makeRow(child, chain(child).filter((outer) => rows.has(outer)).length)));
    if (children.length > 0) row.firstChild!.textContent = '\u25be';
  }

  function showLines(target: HTMLElement, lines: readonly number[] | undefined): void {
    const kinds: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'hunk' };
    const nodes = (lines ?? []).map((id) => {
      const line = element('div', kinds[strings[id][0]] ?? '');
      const pieces = strings[id].split(/((?<!@)[%@^](?:"[^"]*"|[-\w$.]+))/);
      line.append(...pieces.map((piece, at) => (at % 2 === 1 ? element('span', 'value', piece) : piece)));
      return line;
    });
    target.replaceChildren(...nodes, lines === undefined && selected >= 0 ? 'Left out for size.' : '');
  }

  function select(index: number): void {
    rows.get(selected)?.classList.remove('selected');
    selected = index;
    chain(index).forEach(unfold);
    rows.get(index)?.classList.add('selected');
    rows.get(index)?.scrollIntoView({ block: 'nearest' });
    const step = steps[index] as (typeof steps)[number] | undefined;
    const undoer = chain(step?.parent ?? -1).findLast(
      (outer) => steps[outer].outcome !== 'kept' && steps[outer].outcome !== 'unchanged',
    );
    const later =
      step?.outcome === 'kept' && undoer !== undefined ? `, then taken back with ${strings[steps[undoer].pass]}` : '';
    byId('step').replaceChildren(
      step ? `${strings[step.pass]} on ${strings[step.unit]}: ` : 'No step to show',
      element('span', step?.outcome ?? '', step ? step.outcome + later : ''),
    );
    byId('reason').textContent = step
      ? [`Module cost ${step.cost[0]} to ${step.cost[1]}`, strings[step.reason]].filter(Boolean).join(' \u00b7 ')
      : '';
    byId('event-count').textContent = `${step?.changes ?? 0} events`;
    showLines(byId('events'), step?.events);
    showLines(byId('diff'), step?.diff);
    drawChart();
  }

  const MARGIN = { left: 64, right: 16, top: 12, bottom: 12 };

  function drawChart(): void {
    const { clientWidth: width, clientHeight: height } = chart;
    Object.assign(chart, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = chart.getContext('2d')!;
    const costs = outermost.flatMap((index) => steps[index].cost);
    if (costs.length === 0) return;
    const [low, high] = [costs.reduce((a, b) => Math.min(a, b)), costs.reduce((a, b) => Math.max(a, b))];
    const x = (at: number): number => MARGIN.left + (at / outermost.length) * (width - MARGIN.left - MARGIN.right);
    const y = (cost: number): number =>
      MARGIN.top + ((high - cost) / (high - low || 1)) * (height - MARGIN.top - MARGIN.bottom);
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {
      font: '11px system-ui',
      textAlign: 'right',
      textBaseline: 'middle',
      fillStyle: '#7b828c',
      strokeStyle: '#1a8f4a',
      lineWidth: 2,
    });
    for (const cost of [low, high]) pen.fillText(String(cost), MARGIN.left - 8, y(cost));
    pen.moveTo(x(0), y(costs[0]));
    outermost.forEach((index, at) => {
      const { outcome, cost } = steps[index];
      pen.lineTo(x(at + 1), y(cost[outcome === 'kept' ? 1 : 0]));
      pen.fillStyle = outcome === 'failed' ? '#d6333f' : '#b8790a';
      if (outcome !== 'kept') pen.fillRect(x(at + 1) - 1, y(cost[1]) - 1.5, 3, 3);
    });
    pen.stroke();
    pen.fillStyle = '#2f6fed';
    if (selected >= 0) pen.fillRect(x(outermost.indexOf(chain(selected)[0]) + 1) - 1, 0, 2, height);
  }

  document.title = byId('title').textContent = title;
  byId('summary').textContent = summary;
  byId('omitted').textContent = omitted;
  const options = (all: string, values: string[]): HTMLOptionElement[] => [
    new Option(all, ''),
    ...[...new Set(values)].map((value) => new Option(value)),
  ];
  passFilter.append(
    ...options(
      'All passes',
      steps.map((step) => strings[step.pass]),
    ),
  );
  outcomeFilter.append(
    ...options(
      'All outcomes',
      steps.map((step) => step.outcome),
    ),
  );
  byId('filters').oninput = applyFilters;
  window.onresize = drawChart;
  chart.onclick = ({ offsetX }) => {
    const at = Math.floor(
      ((offsetX - MARGIN.left) / (chart.clientWidth - MARGIN.left - MARGIN.right)) * outermost.length,
    );
    select(outermost[Math.min(Math.max(at, 0), outermost.length - 1)] ?? -1);
  };
  document.querySelector('main')!.onclick = ({ target }) => {
    const clicked = (target as HTMLElement).closest('.value')?.textContent;
    document
      .querySelectorAll('.value')
      .forEach((value) => value.classList.toggle('lit', value.textContent === clicked));
  };
  document.onkeydown = (event) => {
    const direction = { ArrowRight: 1, ArrowDown: 1, j: 1, ArrowLeft: -1, ArrowUp: -1, k: -1 }[event.key];
    if (direction === undefined || (event.target as HTMLElement).closest('#filters')) return;
    event.preventDefault();
    const depth = /Up|Down/.test(event.key) ? chain(selected).length : Infinity;
    const stops = matches.filter((index) => chain(index).length <= depth);
    select(
      (direction > 0 ? stops.find((index) => index > selected) : stops.findLast((index) => index < selected)) ??
        selected,
    );
  };
  applyFilters();
}
