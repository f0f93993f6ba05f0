/* The cost over the run. It is a few paths, however many attempts there are. */
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { go } from './address.js';
import { figure, signed } from './format.js';
import { changeInCost, isOutermostWithCost, type Attempt, type History } from './history.js';
import { classOf } from './links.js';

const HEIGHT = 230;
const MARGIN = { left: 72, right: 20, top: 10, bottom: 42 };
const PIXELS_PER_TICK = { x: 110, y: 45 };
/** A reverted attempt that lies further than this share of the line's range beyond it is drawn at the edge. */
const MAX_OVERSHOOT = 0.3;
/** With more points than this, they are drawn small. */
const MANY_POINTS = 150;
const KINDS = ['reverted', 'kept', 'failed'] as const;

interface Point {
  readonly attempt: Attempt;
  /** The cost with the attempt's changes in place. */
  readonly cost: number;
  /** The cost once it is settled. */
  readonly level: number;
}

export function Chart({ history }: { history: History }): VNode {
  const { unit, total } = history.data.cost;
  const start = total?.[0] ?? 0;
  const holder = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  const [pointed, setPointed] = useState<Point>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    observer.observe(holder.current!);
    return () => observer.disconnect();
  }, []);
  const points = useMemo(() => pointsOf(history, start), []);
  const plot = useMemo(() => plotOf(points, start, history.attempts.length, width), [width]);
  const { x, y } = plot;
  const bottom = HEIGHT - MARGIN.bottom;
  const nearest = ({ clientX, clientY }: MouseEvent): Point | undefined => {
    const { left, top } = holder.current!.getBoundingClientRect();
    const distance = ({ attempt, cost }: Point): number =>
      Math.hypot(x(attempt.number) + left - clientX, y(cost) + top - clientY);
    return points.reduce((best, each) => (distance(each) < distance(best) ? each : best), points[0]);
  };
  const yLabel = total ? `Cost (${unit})` : `Change (${unit})`;
  const clipping = plot.isClipped ? ' Those far off the line are drawn at the edge.' : '';
  const hint = `A point is one attempt, with all inside it. Click one to open it.${clipping}`;
  return (
    <figure id="chart" ref={holder}>
      <svg
        height={HEIGHT}
        role="img"
        aria-label={`${yLabel} after each attempt. The list of attempts has the same figures.`}
        onPointerMove={(event) => setPointed(nearest(event))}
        onPointerLeave={() => setPointed(undefined)}
        onClick={(event) => go({ step: nearest(event)?.attempt.number.toString() })}
      >
        {plot.yTicks.map((cost) => (
          <g transform={`translate(0 ${y(cost)})`}>
            <line class="grid" x1={MARGIN.left} x2={width - MARGIN.right} />
            <text x={MARGIN.left - 6} dy="0.32em" text-anchor="end">
              {figure(cost)}
            </text>
          </g>
        ))}
        {plot.xTicks.map((number) => (
          <text x={x(number)} y={bottom + 16} text-anchor="middle">
            {figure(number)}
          </text>
        ))}
        <path class="axis" d={`M${MARGIN.left} ${MARGIN.top}V${bottom}H${width - MARGIN.right}`} />
        <text class="label" x={(MARGIN.left + width - MARGIN.right) / 2} y={HEIGHT - 6} text-anchor="middle">
          Listed attempt
        </text>
        <text class="label" transform={`translate(12 ${(MARGIN.top + bottom) / 2}) rotate(-90)`} text-anchor="middle">
          {yLabel}
        </text>
        {KINDS.map((kind) => (
          <path class={`points ${kind}`} d={plot.marks[kind]} />
        ))}
        <path class="level" d={plot.line} />
        {pointed && <circle class="pointed" cx={x(pointed.attempt.number)} cy={y(pointed.cost)} r={7} />}
      </svg>
      <figcaption>
        <ul class="legend">
          <li>
            <span class="kept">●</span> kept: the cost after it
          </li>
          <li>
            <span class="reverted">◇</span> reverted: what it would have cost
          </li>
          <li>
            <span class="failed">✕</span> failed
          </li>
        </ul>
        <p class="dim readout">{pointed ? describe(pointed.attempt, unit) : hint}</p>
      </figcaption>
    </figure>
  );
}

function describe(attempt: Attempt, unit: string): string {
  const change = changeInCost(attempt);
  const amount = change === undefined ? '' : `, ${signed(change)} ${unit}`;
  return `Attempt ${attempt.number}, ${attempt.fate}${amount}: ${attempt.pass} on ${attempt.part.label}`;
}

function pointsOf(history: History, start: number): Point[] {
  const points: Point[] = [];
  let level = start;
  for (const attempt of history.attempts) {
    const isDrawn = attempt.fate === 'failed' || (attempt.fate !== 'unchanged' && isOutermostWithCost(attempt));
    if (!isDrawn) continue;
    const cost = level + (changeInCost(attempt) ?? 0);
    if (attempt.fate === 'kept') level = cost;
    points.push({ attempt, cost, level });
  }
  return points;
}

interface Plot {
  x(number: number): number;
  y(cost: number): number;
  readonly xTicks: number[];
  readonly yTicks: number[];
  readonly line: string;
  readonly marks: Record<(typeof KINDS)[number], string>;
  readonly isClipped: boolean;
}

function plotOf(points: readonly Point[], start: number, attemptCount: number, width: number): Plot {
  const [lowLevel, highLevel] = extentOf([start, ...points.map(({ level }) => level)]);
  const [lowCost, highCost] = extentOf([start, ...points.map(({ cost }) => cost)]);
  const overshoot = (highLevel - lowLevel) * MAX_OVERSHOOT || Infinity;
  const low = Math.max(lowCost, lowLevel - overshoot);
  const high = Math.min(highCost, highLevel + overshoot);
  const padding = (high - low) / 20 || 1;
  const across = Math.max(width - MARGIN.left - MARGIN.right, 1);
  const down = HEIGHT - MARGIN.top - MARGIN.bottom;
  const x = (number: number): number => Math.round(MARGIN.left + (across * number) / attemptCount);
  const y = (cost: number): number => {
    const shown = Math.min(Math.max(cost, low), high);
    return Math.round(MARGIN.top + (down * (high + padding - shown)) / (high - low + 2 * padding));
  };

  const r = points.length > MANY_POINTS ? 2 : 4;
  const shapes = {
    kept: `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
    reverted: `m${-r} 0l${r} ${r}l${r} ${-r}l${-r} ${-r}z`,
    failed: 'm-4 -4l8 8m0 -8l-8 8',
  };
  const marksOf = (kind: keyof typeof shapes): string => {
    const ofKind = points.filter(({ attempt }) => classOf(attempt.fate) === kind);
    const places = new Set(ofKind.map(({ attempt, cost }) => `M${x(attempt.number)} ${y(cost)}`));
    return Array.from(places, (place) => place + shapes[kind]).join('');
  };
  const turns = points.filter(({ attempt }) => attempt.fate === 'kept' && changeInCost(attempt) !== 0);
  const stairs = turns.map(({ attempt, level }) => `H${x(attempt.number)}V${y(level)}`).join('');
  const leastCostSpacing = points.every(({ cost }) => Number.isInteger(cost)) ? 1 : 0;
  return {
    x,
    y,
    xTicks: ticksOf(0, attemptCount, across / PIXELS_PER_TICK.x, 1),
    yTicks: ticksOf(low, high, down / PIXELS_PER_TICK.y, leastCostSpacing),
    line: `M${x(0)} ${y(start)}${stairs}H${x(attemptCount)}`,
    marks: { kept: marksOf('kept'), reverted: marksOf('reverted'), failed: marksOf('failed') },
    isClipped: low > lowCost || high < highCost,
  };
}

function extentOf(amounts: readonly number[]): [low: number, high: number] {
  return [amounts.reduce((a, b) => Math.min(a, b)), amounts.reduce((a, b) => Math.max(a, b))];
}

/** About `count` round figures from `low` to `high`. */
function ticksOf(low: number, high: number, count: number, leastSpacing: number): number[] {
  if (low === high) return [low];
  const rough = Math.max((high - low) / Math.max(count, 2), leastSpacing);
  const power = 10 ** Math.floor(Math.log10(rough));
  const spacing = [1, 2, 5, 10].map((factor) => factor * power).find((each) => 1.5 * each >= rough)!;
  const ticks: number[] = [];
  for (let index = Math.ceil(low / spacing); index * spacing <= high; index++) ticks.push(index * spacing);
  return ticks;
}
