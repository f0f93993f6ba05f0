/* Draws the recipe of a module. */
import type { Dice } from '../../pipeline/dice.js';
import { ARITHMETIC_IDIOMS } from './arithmetic-idioms.js';
import { callHelper, CONTROL_IDIOMS } from './control-idioms.js';
import { Draft, type Helper, type Idiom, type Plan } from './draft.js';
import { MEMORY_IDIOMS, PLAIN_IDIOMS, valuePromises } from './memory-idioms.js';
import { REACH } from './places.js';
import { operandFor, type FunctionRecipe, type ModuleRecipe } from './recipes.js';
import { drawStyle } from './style.js';
import { isAggregate, isScalarInteger } from './types.js';

export interface Limits {
  readonly maxHelpers: number;
  /** How many statements `@f` may have, outside branches and loops. */
  readonly maxStatements: number;
}

/** A statement is counted as this many instructions, which is about what an idiom has. */
const INSTRUCTIONS_PER_STATEMENT = 6;
const MAX_HELPER_STATEMENTS = 2;

export function invent(dice: Dice, { maxHelpers, maxStatements }: Limits): ModuleRecipe {
  const helperCount = maxHelpers > 0 && dice.chance(0.3) ? dice.between(1, maxHelpers) : 0;
  const idioms = drawIdioms(dice);
  if (helperCount > 0) idioms.push(...idioms.slice(idioms.length / 2).map(() => callHelper));
  const plan: Plan = { dice, style: drawStyle(dice), idioms, helpers: [], nextId: 0 };
  for (let index = 0; index < helperCount; index++) plan.helpers.push(inventHelper(plan));
  const draft = fill(plan, maxStatements);
  if (helperCount > 0 && maxStatements > 0) callHelper(draft);
  const last = draft.scope.findLast(({ type }) => isScalarInteger(type));
  const result = last ? operandFor(last) : { type: 'i32', parameter: 0 };
  return {
    helpers: plan.helpers.map(({ recipe }) => recipe),
    main: { ...finish(draft), result, showsAll: dice.chance(0.93), showsUsed: dice.chance(0.2) },
    namesTarget: dice.chance(0.5),
  };
}

function drawIdioms(dice: Dice): Idiom[] {
  const families = dice.pick([
    [ARITHMETIC_IDIOMS],
    [MEMORY_IDIOMS],
    [MEMORY_IDIOMS],
    [ARITHMETIC_IDIOMS],
    [ARITHMETIC_IDIOMS, MEMORY_IDIOMS],
    [ARITHMETIC_IDIOMS, CONTROL_IDIOMS],
    [MEMORY_IDIOMS, CONTROL_IDIOMS],
    [ARITHMETIC_IDIOMS, MEMORY_IDIOMS, CONTROL_IDIOMS],
  ]);
  const chosen = families.flatMap((family) => dice.times(1, 3, () => dice.pick(family)));
  return [...chosen, ...chosen, ...dice.some(PLAIN_IDIOMS, 0.2)];
}

function fill(plan: Plan, maxStatements: number): Draft {
  const draft = new Draft(plan);
  const most = INSTRUCTIONS_PER_STATEMENT * maxStatements;
  const size = plan.dice.between(Math.ceil(most / 4), most);
  // An idiom may add nothing, so the tries are limited too.
  for (let tries = 0; tries < most && draft.size < size; tries++) draft.addIdiom();
  return draft;
}

function finish(draft: Draft): FunctionRecipe {
  const attributes = [...draft.parameters].map(([name, type]) => [name, valuePromises(draft, type)]);
  return {
    id: draft.plan.nextId++,
    body: [...draft.prologue, ...draft.statements],
    showsAll: false,
    result: undefined,
    linkage: '',
    isFast: false,
    declaresEffects: false,
    spares: [],
    attributes: Object.fromEntries(attributes),
  };
}

function inventHelper(plan: Plan): Helper {
  const { dice } = plan;
  const draft = fill(plan, dice.between(1, MAX_HELPER_STATEMENTS));
  const last = draft.scope.findLast(({ type }) => type !== 'void' && type !== 'ptr' && !isAggregate(type));
  const result = dice.chance(0.85) ? draft.latest(last?.type ?? draft.type()) : undefined;
  const spares = dice.times(0, 2, () => draft.parameter(dice.chance(0.5) ? 'i32' : draft.type()));
  const plain = finish(draft);
  const attributes: Record<string, readonly string[]> = {
    ...plain.attributes,
    result: valuePromises(draft, result?.type ?? 'void'),
  };
  if (draft.parameters.has('%p') && dice.chance(0.12))
    attributes['%p'] = [`byval([${REACH / 4} x i32]) align ${draft.places.pointerAlign}`];
  const linkage = dice.pick(['internal', 'internal', 'internal', 'internal', '', 'weak']);
  const recipe: FunctionRecipe = {
    ...plain,
    result,
    spares,
    attributes,
    linkage,
    isFast: linkage === 'internal' && dice.chance(0.2),
    showsAll: dice.chance(0.3),
    declaresEffects: dice.chance(0.4),
  };
  return { recipe, parameters: draft.parameters };
}
