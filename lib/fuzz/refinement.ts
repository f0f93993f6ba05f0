import type { Operation } from '../ir/operation.js';
import { findGlobal, isDiscardable, LlvmFunction } from '../llvm/ir/globals.js';
import { interpret, type Execution } from './interpreter.js';
import { PropertyFailure } from './snapshot.js';

const ARGUMENTS = [
  0n,
  1n,
  -1n,
  2n,
  5n,
  7n,
  100n,
  127n,
  -128n,
  2n ** 31n - 1n,
  -(2n ** 31n),
  2n ** 63n - 1n,
  -(2n ** 63n),
  0x5bd1e9955bd1e995n,
  3n,
  -6n,
  0n,
];
const ROUNDS = 24;

/** Past this, an output is taken to loop for ever. Shrinking waits for each such run, so it follows the input's steps. */
const patienceAfter = (steps: number): number => 10_000 + 50 * steps;

/** The same few lists for every program, so that a failure needs only its IR to be repeated. */
function argumentsFor(round: number, count: number): bigint[] {
  return Array.from(
    { length: count },
    (_, index) => ARGUMENTS[(round * (2 * index + 1) + index * (round >> 1)) % ARGUMENTS.length],
  );
}

/**
 * Throws a `PropertyFailure` unless `after` refines `before`: on a fixed set of arguments, each function that other
 * modules can call does the same, except where it had undefined behaviour or gave poison. Returns how many runs counted.
 */
export function checkRefinement(before: Operation, after: Operation): number {
  let compared = 0;
  for (const { op, name, entry, parameters } of LlvmFunction.allIn(before)) {
    if (entry === null || name === undefined || isDiscardable(op)) continue;
    if (
      LlvmFunction.of(findGlobal(after, name))?.parameters.length !== parameters.length ||
      !LlvmFunction.of(findGlobal(after, name))?.entry
    ) {
      throw new PropertyFailure(`@${name} is gone, or has other parameters`);
    }
    for (let round = 0; round < ROUNDS; round++) {
      const args = argumentsFor(round, parameters.length);
      const source = interpret(before, name, args);
      if (source.kind !== 'returned') continue;
      const target = interpret(after, name, args, { stepLimit: patienceAfter(source.steps), frozen: 0x2an });
      if (target.kind === 'unsupported') continue;
      compared++;
      if (refines(target, source)) continue;
      const shown = args.map((each, index) => BigInt.asIntN(Number(parameters[index].type.text.slice(1)), each));
      throw new PropertyFailure(
        `@${name}(${shown.join(', ')}) changed its meaning:\n  before: ${show(source)}\n  after:  ${show(target)}`,
      );
    }
  }
  return compared;
}

function refines(target: Execution, source: Execution & { kind: 'returned' }): boolean {
  if (target.kind !== 'returned') return false;
  const observed = ({ value, calls, globals }: typeof source): unknown[] => [
    value,
    ...calls.flatMap((call) => [call.callee, ...call.arguments]),
    ...[...source.globals.keys()].flatMap((name) => globals.get(name) ?? []),
  ];
  const [expected, actual] = [observed(source), observed(target)];
  return (
    expected.length === actual.length && expected.every((each, index) => each === 'poison' || each === actual[index])
  );
}

function show(execution: Execution): string {
  if (execution.kind !== 'returned') return `${execution.kind.replace('-', ' ')} at ${execution.reason}`;
  const calls = execution.calls.slice(0, 12).map((call) => `; calls @${call.callee}(${call.arguments.join(', ')})`);
  const globals = [...execution.globals].map(([name, bytes]) => `; leaves @${name} = [${bytes.join(' ')}]`);
  return `returns ${execution.value ?? 'void'}${calls.join('')}${globals.join('')}`;
}
