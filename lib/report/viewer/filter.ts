/* Which attempts the list shows. */
import type { Address } from './address.js';
import { attemptsAround, changeInCost, partsOf, type Attempt, type Fate, type History } from './history.js';

/** The choices of outcome. As in the tables, `reverted` is all that did not stay. */
export const OUTCOME_FILTERS: ReadonlyMap<string, readonly Fate[]> = new Map([
  ['kept', ['kept']],
  ['reverted', ['reverted', 'taken back', 'failed']],
  ['failed', ['failed']],
]);

export interface Matches {
  readonly count: number;
  /** The attempts that match and lie inside no other that does. Each is shown with all that is inside it. */
  readonly roots: readonly Attempt[];
}

export function findAttempts(history: History, address: Address): Matches {
  const part = history.partNamed(address.function);
  const fates = OUTCOME_FILTERS.get(address.outcome ?? '');
  const words = wordsOf(address.search);
  const isMatch = (attempt: Attempt): boolean =>
    (!address.pass || attempt.pass === address.pass) &&
    (fates === undefined || fates.includes(attempt.fate)) &&
    (part === undefined || partsOf(attempt).includes(part)) &&
    words.every((word) => mentions(attempt, word));
  const matches = new Set(history.attempts.filter(isMatch));
  const roots = [...matches].filter((attempt) => !attemptsAround(attempt).some((outer) => matches.has(outer)));
  if (address.order === 'saving') roots.sort((a, b) => (changeInCost(a) ?? 0) - (changeInCost(b) ?? 0));
  return { count: matches.size, roots };
}

export function wordsOf(search = ''): string[] {
  return search.toLowerCase().match(/\S+/g) ?? [];
}

function mentions(attempt: Attempt, word: string): boolean {
  const ownText = `${attempt.pass} ${attempt.reason}`.toLowerCase();
  return ownText.includes(word) || partsOf(attempt).some((part) => part.searchText.includes(word));
}
