/* The numbers in `distinct[0]<...>` tell attributes apart across a whole file, and a tool counts them afresh. */
import type { Operation } from '../../ir/operation.js';
import { hashText } from '../../ir/reconcile/fingerprints.js';
import { commonSubsequence } from '../../ir/reconcile/sequences.js';
import { blocksOf, rootOf } from '../../ir/walk.js';
import { print } from '../print.js';
import { textsReachedFrom } from './aliases.js';

const DISTINCT_OR_STRING = /\bdistinct\[(\d+)\]|"(?:[^"\\]|\\.)*"/g;

/** Translates those numbers for one function. One is the target's if it first appears in the same surroundings. */
export function distinctNumbers(target: Operation, source: Operation): (text: string) => string {
  let known: Map<string, number> | undefined;
  let highest: number | undefined;
  const translate = (number: string): number => {
    known ??= pairNumbers(firstUses(target), firstUses(source));
    if (!known.has(number)) {
      highest ??= numbersIn(print(rootOf(target))).reduce((most, each) => Math.max(most, Number(each)), -1);
      highest++;
      known.set(number, highest);
    }
    return known.get(number)!;
  };
  return (text) =>
    text.includes('distinct[')
      ? text.replace(DISTINCT_OR_STRING, (word, number?: string) => (number ? `distinct[${translate(number)}]` : word))
      : text;
}

function numbersIn(text: string): string[] {
  return [...text.matchAll(DISTINCT_OR_STRING)].flatMap(([, number]) => number ?? []);
}

/** For each number, a hash of the attribute that first has it, without the numbers that a tool makes up. */
function firstUses(fn: Operation): Map<string, number> {
  const nodes = [fn, ...fn.walk()].flatMap((op) => [op, ...blocksOf(op).flatMap((block) => block.arguments)]);
  const texts = nodes.flatMap((node) => [...node.attributes.values()].map(String));
  const uses = new Map<string, number>();
  for (const text of textsReachedFrom(texts, rootOf(fn))) {
    for (const number of numbersIn(text))
      if (!uses.has(number)) uses.set(number, hashText(text.replace(/\bdistinct\[\d+\]|[#!][-\w$]+/g, '')));
  }
  return uses;
}

function pairNumbers(olds: ReadonlyMap<string, number>, wanteds: ReadonlyMap<string, number>): Map<string, number> {
  const oldNumbers = [...olds.keys()];
  const wantedNumbers = [...wanteds.keys()];
  const pairs = commonSubsequence([...olds.values()], [...wanteds.values()]);
  return new Map(pairs.map(([old, wanted]) => [wantedNumbers[wanted], Number(oldNumbers[old])]));
}
