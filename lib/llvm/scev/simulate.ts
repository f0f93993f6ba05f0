import type { Loop } from '../../ir/analysis/loops.js';
import type { Value } from '../../ir/value.js';
import { integerOf } from '../ir/constants.js';
import { evaluateInstruction } from '../ir/integer-semantics.js';
import { inductionOf } from './induction.js';

const MAX_ITERATIONS = 300;
const MAX_VALUES = 32;

/** Runs a test that depends on constants alone, for loops that shift or wrap. Gives the first iteration that leaves. */
export function simulateExit(loop: Loop, condition: Value, staysIf: boolean): number | undefined {
  const inputs = new Set([condition]);
  const phis = new Map<Value, Value>();
  let state = new Map<Value, bigint | undefined>();
  for (const value of inputs) {
    const op = value.definition;
    const induction = value.block === loop.header ? inductionOf(value) : undefined;
    if (integerOf(value) !== undefined) continue;
    if (op === null || !loop.contains(op.block) || inputs.size > MAX_VALUES) return undefined;
    if (induction === undefined) {
      if (!op.traits.pure) return undefined;
      for (const operand of op.operands) inputs.add(operand);
    } else {
      if (integerOf(induction.start) === undefined) return undefined;
      state.set(value, integerOf(induction.start));
      phis.set(value, induction.next);
      inputs.add(induction.next);
    }
  }

  const valueOf = (value: Value): bigint | undefined => {
    if (value.kind === 'constant') return integerOf(value);
    if (!state.has(value)) {
      const operands = value.definition!.operands.map(valueOf);
      const result = operands.includes(undefined)
        ? undefined
        : evaluateInstruction(value.definition!, operands as bigint[]);
      state.set(value, typeof result === 'bigint' ? result : undefined);
    }
    return state.get(value);
  };
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const answer = valueOf(condition);
    if (answer === undefined) return undefined;
    if ((answer !== 0n) !== staysIf) return iteration;
    state = new Map([...phis].map(([phi, next]) => [phi, valueOf(next)]));
  }
  return undefined;
}
