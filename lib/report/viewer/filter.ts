/* Which steps the list shows. */
import type { Address } from './address.js';
import { changeInCost, partsOf, stepsAround, type Fate, type History, type Part, type Step } from './history.js';

/** The choices of outcome. As in the tables, `reverted` is all that did not stay. */
export const OUTCOME_FILTERS: ReadonlyMap<string, readonly Fate[]> = new Map([
  ['kept', ['kept']],
  ['reverted', ['reverted', 'taken back', 'failed']],
  ['failed', ['failed']],
]);

export interface Matches {
  readonly count: number;
  /** The steps that match and lie inside no other that does. Each is shown with all that is inside it. */
  readonly roots: readonly Step[];
}

export function findSteps(history: History, address: Address): Matches {
  const part = history.partNamed(address.function);
  const fates = OUTCOME_FILTERS.get(address.outcome ?? '');
  const words = wordsOf(address.search);
  const matches = new Set(
    history.steps.filter(
      (step) =>
        (!address.pass || step.pass === address.pass) &&
        (fates === undefined || fates.includes(step.fate)) &&
        (part === undefined || partsOf(step).includes(part)) &&
        words.every((word) => stepHas(step, word)),
    ),
  );
  const roots = [...matches].filter((step) => !stepsAround(step).some((outer) => matches.has(outer)));
  if (address.order === 'saving') roots.sort((a, b) => (changeInCost(a) ?? 0) - (changeInCost(b) ?? 0));
  return { count: matches.size, roots };
}

export function wordsOf(search = ''): string[] {
  return search.toLowerCase().match(/\S+/g) ?? [];
}

const searchableNames = new WeakMap<Part, string>();

export function nameHas(part: Part, word: string): boolean {
  if (!searchableNames.has(part))
    searchableNames.set(part, [part.name, part.label, part.demangled].join(' ').toLowerCase());
  return searchableNames.get(part)!.includes(word);
}

function stepHas(step: Step, word: string): boolean {
  return (
    `${step.pass} ${step.reason}`.toLowerCase().includes(word) || partsOf(step).some((part) => nameHas(part, word))
  );
}
