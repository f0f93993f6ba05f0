/* Says how much a campaign without a failure has shown. To pass on code that never reaches a pass shows nothing. */
import { count } from './terminal.js';

export interface Reach {
  readonly done: number;
  readonly changed: number;
  readonly judged: number;
  /** How many cases went unjudged for each reason. */
  readonly obstacles: ReadonlyMap<string, number>;
}

/** A bug that shows in one change of ten is missed by this many in about one campaign of 200. */
const ENOUGH_CASES = 50;
const OBSTACLES_SHOWN = 5;

/** How many cases ran, and how fast. A rate below one is given as the time for each, so that it is not rounded to 0. */
export function describePace(done: number, seconds: number): string {
  const total = `${count(done, 'case')} in ${seconds.toFixed(1)} s`;
  if (done === 0) return total;
  if (done < seconds) return `${total}, ${(seconds / done).toFixed(1)} s per case`;
  return `${total}, ${count(Math.round(done / seconds), 'case')} per second`;
}

/** The lines to show: the counts, and then any warnings. */
export function describeReach({ done, changed, judged, obstacles }: Reach): string[] {
  const advice = 'Give fuzz files that have the code which it looks for';
  if (changed === 0) return [`warning: the pipeline changed none of the cases, so they show nothing. ${advice}`];
  const lines = [
    `note: the pipeline changed ${count(changed, 'case')}, and the meaning of ${judged} of those was checked`,
  ];
  if (changed < ENOUGH_CASES && changed < done / 2)
    lines.push(
      `warning: the pipeline changed only ${changed} of ${done} cases, which shows little. ${advice}, or more --runs`,
    );
  const isMostlyUnjudged = judged < changed / 2;
  if (judged === 0) lines.push('warning: no change was judged, so the pipeline may well change what programs mean');
  else if (isMostlyUnjudged) lines.push(`warning: only ${judged} of ${changed} changes were judged`);

  const commonest = [...obstacles].sort(([, a], [, b]) => b - a).slice(0, OBSTACLES_SHOWN);
  for (const [reason, cases] of commonest)
    lines.push(`${isMostlyUnjudged ? 'warning' : 'note'}: ${count(cases, 'case')} went unjudged: ${reason}`);
  return lines;
}
