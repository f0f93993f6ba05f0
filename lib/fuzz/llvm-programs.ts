import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';
import { Dice } from '../pipeline/dice.js';
import { invent, type Limits } from './generator/invent.js';
import type { ModuleRecipe } from './generator/recipes.js';
import { simplerRecipes } from './generator/shrink.js';
import { writeModule } from './generator/write.js';

/** How many different numbers one draw from fast-check's source can give. */
const RESOLUTION = 2 ** 30;

/**
 * The text of a module with one function, `@f`. It is valid and ends on every input, though some inputs may be
 * undefined. `@f` returns an integer, and takes `i32, i32, i8, i64`, and then any pointers, floats and vectors that it uses.
 * It may freeze poison, so `interpret` needs its option `frozen` to run every case.
 */
export function llvmFunction(
  options: {
    /** Limits the function's size: 12 by default. A statement, such as a loop, can be many instructions. */
    readonly maxStatements?: number;
  } = {},
): fc.Arbitrary<string> {
  checkOptions('llvmFunction()', options, ['maxStatements']);
  const { maxStatements = 12 } = options;
  return new Programs({ maxHelpers: 0, maxStatements });
}

/** Like `llvmFunction`, and some modules have other functions for `@f` to call. */
export function llvmModule(
  options: {
    /** Limits each function's size: 12 by default. A statement, such as a loop, can be many instructions. */
    readonly maxStatements?: number;
  } = {},
): fc.Arbitrary<string> {
  checkOptions('llvmModule()', options, ['maxStatements']);
  const { maxStatements = 12 } = options;
  return new Programs({ maxHelpers: 2, maxStatements });
}

/** What shrinking carries from one text to the next. */
interface Origin {
  readonly recipe: ModuleRecipe;
  /** The texts that have been tried since the case was generated. Many recipes give the same one. */
  readonly tried: ReadonlySet<string>;
}

class Programs extends fc.Arbitrary<string> {
  constructor(private readonly limits: Limits) {
    super();
  }

  generate(random: fc.Random): fc.Value<string> {
    const recipe = invent(new Dice(() => random.nextInt(0, RESOLUTION - 1) / RESOLUTION), this.limits);
    const text = writeModule(recipe);
    return new fc.Value(text, { recipe, tried: new Set([text]) } satisfies Origin);
  }

  canShrinkWithoutContext(text: unknown): text is string {
    // Only a recipe can be shrunk, and a bare text has none.
    void text;
    return false;
  }

  shrink(_text: string, origin: unknown): ReturnType<fc.Arbitrary<string>['shrink']> {
    const values = simplerTexts(origin as Origin | undefined);
    // Version 4 wants a stream. Version 5 has none, and takes the iterator as it is.
    const stream = Reflect.get(fc, 'stream') as ((values: unknown) => unknown) | undefined;
    return (stream?.(values) ?? values) as ReturnType<this['shrink']>;
  }
}

function* simplerTexts(origin: Origin | undefined): Generator<fc.Value<string>> {
  if (origin === undefined) return;
  const tried = new Set(origin.tried);
  for (const recipe of simplerRecipes(origin.recipe)) {
    const simpler = writeModule(recipe);
    if (tried.has(simpler)) continue;
    tried.add(simpler);
    yield new fc.Value(simpler, { recipe, tried } satisfies Origin);
  }
}
