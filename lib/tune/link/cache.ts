/*
 * What one search leaves for the next. It holds no code: only the names of flags, and which move was made on which function
 * with which seed. A move keeps the meaning of whatever it is made on, so no file can lead to a wrong program.
 */
import { readFileSync } from 'node:fs';
import type { TrialNote } from '../replay.js';

export interface Findings {
  /** How many searches have led to them. The next takes other seeds. */
  readonly searches: number;
  readonly flags: readonly string[];
  readonly recipes: readonly string[];
  readonly trials: readonly TrialNote[];
}

const FORMAT = 'rewind-ir link 1';

export function findingsAsText({ searches, flags, recipes, trials }: Findings): string {
  const rows = trials.map(({ move, subject, seed, shape }) => [move, subject, seed, shape]);
  return `${JSON.stringify({ format: FORMAT, searches, flags, recipes, trials: rows })}\n`;
}

/** Undefined if the file is missing, or is not one of ours. */
export function readFindings(path: string): Findings | undefined {
  try {
    const { format, searches, flags, recipes, trials } = JSON.parse(readFileSync(path, 'utf8')) as Record<
      string,
      never
    >;
    const notes = (trials as unknown[][]).map(
      ([move, subject, seed, shape]) => ({ move, subject, seed, shape }) as TrialNote,
    );
    const names = [
      ...(flags as unknown[]),
      ...(recipes as unknown[]),
      ...notes.flatMap(({ move, subject }) => [move, subject]),
    ];
    const numbers = [searches, ...notes.flatMap(({ seed, shape }) => [seed, shape])];
    const isWhole =
      [flags, recipes].every(Array.isArray) &&
      names.every((each) => typeof each === 'string') &&
      numbers.every(Number.isSafeInteger);
    return format === FORMAT && isWhole ? { searches, flags, recipes, trials: notes } : undefined;
  } catch {
    return undefined;
  }
}
