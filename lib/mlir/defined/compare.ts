/* How `checked` works on a defined dialect: it runs functions as they were and as they are, on the examples of their types. */
import type { Operation } from '../../ir/operation.js';
import { showValue } from '../../objects/show-value.js';
import type { CompareResult, CompareTools } from '../../pipeline/comparison.js';
import { Dice } from '../../pipeline/dice.js';
import { seededRandom } from '../../pipeline/random.js';
import { Definitions, roleOf } from './definitions.js';
import { runFunction, type Evaluation } from './interpret.js';
import { constantOf } from './passes.js';
import { findFunction, nameOfFunction, parameterTypesOf } from './views.js';

const INPUT_COUNT = 48;
const STEP_LIMIT = 2000;
/** Past this many steps, the new code is taken to loop for ever. */
const patienceAfter = (steps: number): number => STEP_LIMIT + 50 * steps;

interface Recorded {
  readonly name: string;
  readonly signature: string;
  readonly runs: readonly { readonly args: readonly unknown[]; readonly outcome: Outcome }[];
}

/** `text` is all that a caller can see, which includes what the run has done to its arguments. */
type Outcome = Evaluation & { readonly text: string };

/** `subject` is one function, or the module. A function that is gone, or takes other types, shows only through its callers. */
export function compareFunctions(
  subject: Operation,
  module: Operation,
  { before, seed }: CompareTools,
): CompareResult[] {
  const dice = new Dice(seededRandom(seed));
  const functionsIn = (): Operation[] =>
    (roleOf(subject) === 'function' ? [subject] : [...subject.walk()]).filter((op) => roleOf(op) === 'function');
  const recorded = before(() => functionsIn().map((fn) => record(fn, dice)));
  if (recorded.length === 0) return [{ kind: 'unknown', reason: 'it is in no function of a defined dialect' }];
  return recorded.map(({ name, signature, runs }): CompareResult => {
    const fn = findFunction(subject.parent ?? module, name);
    if (fn === undefined || parameterTypesOf(fn).join() !== signature)
      return { kind: 'unknown', reason: 'a function is gone, or takes other types' };
    return replay(fn, runs);
  });
}

function record(fn: Operation, dice: Dice): Recorded {
  const types = parameterTypesOf(fn);
  const constants = [...fn.walk()].filter((op) => roleOf(op) === 'constant').map(({ result }) => result);
  // Code mostly branches on its own constants.
  const pools = types.map((type) => [
    ...(Definitions.of(fn.context).types.get(type.text)?.examples ?? []),
    ...constants.filter((each) => each.type === type).map(constantOf),
  ]);
  const count = pools.some((pool) => pool.length === 0) ? 0 : INPUT_COUNT;
  const drawn = Array.from({ length: count }, () => pools.map((pool) => dice.pick(pool)));
  const inputs = new Map(drawn.map((args) => [showValue(args), args]));
  const runs = [...inputs.values()].map((args) => ({ args, outcome: outcomeOf(fn, args, STEP_LIMIT) }));
  return { name: nameOfFunction(fn), signature: types.join(), runs };
}

function replay(fn: Operation, runs: Recorded['runs']): CompareResult {
  let reason = 'a parameter has a type that no table names';
  let compared = 0;
  for (const { args, outcome: old } of runs) {
    const now = old.kind === 'returned' ? outcomeOf(fn, args, patienceAfter(old.steps)) : old;
    if (now.kind !== 'returned' && (now === old || now.kind === 'unsupported')) {
      reason = now.reason;
      continue;
    }
    if (now.text !== old.text)
      return {
        kind: 'different',
        inputs: `@${nameOfFunction(fn)}(${listed(args)})`,
        before: old.text,
        after: now.text,
      };
    compared++;
  }
  return compared > 0 ? { kind: 'same' } : { kind: 'unknown', reason };
}

function outcomeOf(fn: Operation, given: readonly unknown[], stepLimit: number): Outcome {
  const args = given.map((each) => structuredClone(each));
  const run = runFunction(fn, args, stepLimit);
  if (run.kind !== 'returned')
    return { ...run, text: run.kind === 'step-limit' ? 'does not end' : `stops: ${run.reason}` };
  const emitted = run.effects.map((values) => `emits ${listed(values)}, `).join('');
  const left = listed(args) === listed(given) ? '' : `, and leaves its arguments as ${listed(args)}`;
  return { ...run, text: `${emitted}returns ${listed(run.results) || 'nothing'}${left}` };
}

function listed(values: readonly unknown[]): string {
  return values.map((each) => showValue(each)).join(', ');
}
