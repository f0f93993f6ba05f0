/* fast-check shrinks each part by itself, and so could never take a statement out of the loop or the branch around it. */
import * as fc from 'fast-check';
import type { LoopStatement, Statement } from './llvm-recipes.js';

/** The simplest value of each field that has one. */
const SIMPLEST: Readonly<Record<string, unknown>> = {
  showsAll: false,
  exit: undefined,
  testsFirst: false,
  signed: false,
  width: 32,
  flags: 0,
  place: 0,
  callee: 0,
  stride: 1,
  back: 0,
};

/** The recipes of `source`, shrunk by their structure. */
export class Recipes<Recipe> extends fc.Arbitrary<Recipe> {
  constructor(private readonly source: fc.Arbitrary<Recipe>) {
    super();
  }

  generate(random: fc.Random, bias: number | undefined): fc.Value<Recipe> {
    return this.source.generate(random, bias);
  }

  /** No field of a recipe can be simplified into an invalid one, so none needs a context. */
  canShrinkWithoutContext(recipe: unknown): recipe is Recipe {
    return 'body' in Object(recipe);
  }

  shrink(recipe: Recipe): ReturnType<fc.Arbitrary<Recipe>['shrink']> {
    const values = (function* () {
      for (const each of simpler(recipe)) yield new fc.Value(each as Recipe, undefined);
    })();
    // Version 4 wants a stream. Version 5 has none, and takes the iterator as it is.
    const stream = Reflect.get(fc, 'stream') as ((values: unknown) => unknown) | undefined;
    return (stream?.(values) ?? values) as ReturnType<this['shrink']>;
  }
}

function* simpler(part: unknown, key = ''): Generator<unknown> {
  if (key in SIMPLEST && part !== SIMPLEST[key]) yield SIMPLEST[key];
  if (Array.isArray(part)) yield* simplerLists(part, key === 'arms' ? 1 : 0);
  else if (typeof part === 'bigint') yield* new Set([0n, 1n, part / 2n].filter((each) => each * each < part * part));
  else if (typeof part === 'object' && part !== null) {
    yield* otherForms(part);
    for (const [name, field] of Object.entries(part)) {
      for (const each of simpler(field, name)) yield { ...part, [name]: each };
    }
  }
}

/** What is shorter to write, and may show the same fault. */
function* otherForms(part: object): Generator<unknown> {
  if ('constant' in part) yield { back: 0 };
  if ('helpers' in part) for (const body of part.helpers as unknown[]) yield { ...part, helpers: [], body };
  if ('stride' in part) {
    const { width, predicate, start, bound, exit, body, result } = part as Statement & LoopStatement;
    yield { kind: 'if', width, test: exit ?? { predicate, left: start, right: bound }, arms: [{ body, result }] };
  }
}

function* simplerLists(list: readonly unknown[], leastLength: number): Generator<unknown> {
  if (list.length > 3) yield* [list.slice(0, list.length >> 1), list.slice(list.length >> 1)];
  if (list.length > leastLength) for (const index of list.keys()) yield list.toSpliced(index, 1);
  for (const [index, item] of list.entries())
    for (const body of bodiesIn(item)) yield list.toSpliced(index, 1, ...body);
  for (const [index, item] of list.entries()) for (const each of simpler(item)) yield list.with(index, each);
}

/** The lists of statements directly inside a statement. */
function bodiesIn(item: unknown): (readonly unknown[])[] {
  const { kind, body, arms = [] } = item as { kind?: string; body?: unknown[]; arms?: { body: unknown[] }[] };
  return kind === 'loop' ? [body!] : arms.map((arm) => arm.body);
}
