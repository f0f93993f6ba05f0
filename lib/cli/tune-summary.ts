/* What `tune` and `link` say while they run, and afterwards. */
import { markdownTable } from 'markdown-table';
import { bytesOf } from '../external/machine-code/sizes.js';
import type { SearchProgress } from '../pipeline/search.js';
import type { Footprint } from '../tune/link/judge.js';
import type { Linking } from '../tune/link/linking.js';
import type { ComparedCode } from '../tune/meaning.js';
import type { Saving, Tuning } from '../tune/tuning.js';
import { count, say, showProgress } from './terminal.js';

/** A log gets a line of progress this often, where a terminal has one line that changes. */
const SECONDS_BETWEEN_LINES = 30;

export function tuneProgress(): (progress: SearchProgress) => void {
  let lastLine = process.uptime();
  return ({ rounds, initialCost, cost }) => {
    const now = process.uptime();
    const text = `${Math.round(now)} s, ${count(rounds, 'round')}: functions take ${change(initialCost, cost)}`;
    showProgress(() => text);
    if (process.stderr.isTTY || now - lastLine < SECONDS_BETWEEN_LINES) return;
    say(text);
    lastLine = now;
  };
}

/** Shows the table of moves, and returns the lines that come after it. */
export function reportSavings(tuning: Tuning): string[] {
  const { before, size: after } = tuning;
  reportMoves(tuning, [], bytesOf(before) - bytesOf(after));
  return [
    ...describeCheck(tuning),
    `code: ${change(before.code, after.code)}`,
    `data: ${change(before.data, after.data)}`,
  ];
}

/** The same for a link. */
export function reportLink({ before, flags, flagSaving, tuning }: Linking, after: Footprint): string[] {
  const sizes = [
    `stored: ${change(before.stored, after.stored)}`,
    `RAM: ${change(before.ram, after.ram)}`,
    `deepest stack: ${change(before.stack, after.stack)}`,
  ];
  if (after.stored >= before.stored) return sizes;
  const hasFlags = flags.length > 0;
  reportMoves(
    tuning,
    hasFlags ? [['(flags)', { trials: flags.length, bytes: flagSaving }]] : [],
    before.stored - after.stored,
  );
  return [...describeCheck(tuning), ...(hasFlags ? [`flags: ${flags.join(' ')}`] : []), ...sizes];
}

function reportMoves(tuning: Tuning | undefined, others: readonly (readonly [string, Saving])[], total: number): void {
  const moves = [...(tuning?.savings ?? []), ...others].sort(([, left], [, right]) => right.bytes - left.bytes);
  const rows = moves.map(([move, { trials, bytes }]) => [move, String(trials), String(bytes)]);
  // Padding, the reach of jumps and the code that functions share are counted only in the whole module.
  const rest = total - moves.reduce((sum, [, { bytes }]) => sum + bytes, 0);
  if (rest !== 0) rows.push(['(between functions)', '', String(rest)]);
  if (rows.length > 0) say(markdownTable([['move', 'gains', 'bytes saved'], ...rows], { align: [...'lrr'] }));
}

function describeCheck(tuning: Tuning | undefined): string[] {
  return tuning && tuning.compared.functions[1] > 0 ? [describeCompared(tuning.compared)] : [];
}

function describeCompared({ functions, places }: ComparedCode): string {
  const percent = places[1] === 0 ? 100 : Math.floor((100 * places[0]) / places[1]);
  return `checked: ran the old and the new code of ${functions[0]} of ${count(functions[1], 'changed function')}, and ${percent}% of the changed blocks and branches`;
}

function change(before: number, after: number): string {
  if (after === before) return `${count(after, 'byte')}, as before`;
  if (before === 0) return `${count(after, 'byte')}, where there were none`;
  const percent = ((100 * Math.abs(after - before)) / before).toFixed(1);
  return `${count(after, 'byte')}, ${percent}% ${after < before ? 'less' : 'more'} than ${before.toLocaleString('en')}`;
}
