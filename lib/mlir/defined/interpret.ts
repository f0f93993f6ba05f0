/* Runs the code of defined dialects, by the `evaluate` of each operation. */
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Region } from '../../ir/region.js';
import type { Value } from '../../ir/value.js';
import { definitionFor, type Definition, type Named } from './definitions.js';
import type { Effects, ValueRule } from './table.js';
import { attributesOf, byName, calleeOf, destinationsOf, inOrder } from './views.js';

/** How the run of a function ended, and what it did until then. */
export type Evaluation = {
  /** What each call of `emit` was given, in order. */
  readonly effects: readonly (readonly unknown[])[];
  /** How many operations it ran. */
  readonly steps: number;
} & (
  | {
      /** The function ran to its end. */
      readonly kind: 'returned';
      /** What it returned. */
      readonly results: readonly unknown[];
    }
  | {
      /** Whether an operation called `refuse`, the run took too long, or it met an operation without `evaluate`. */
      readonly kind: 'refused' | 'step-limit' | 'unsupported';
      /** Why it stopped, in words for a user. */
      readonly reason: string;
    }
);

const MAX_CALL_DEPTH = 100;

class Stop {
  constructor(
    readonly kind: 'refused' | 'step-limit' | 'unsupported',
    readonly reason: string,
  ) {}
}

type Frame = Map<Value, unknown>;

export function runFunction(fn: Operation, args: readonly unknown[], stepLimit: number): Evaluation {
  return new Interpreter(stepLimit).attempt((interpreter) => interpreter.call(fn, args));
}

/** Runs one operation without regions or successors. */
export function runOperation(op: Operation, operands: readonly unknown[]): Evaluation {
  return new Interpreter(1).attempt((interpreter) =>
    interpreter.resultsOf(op, definitionFor(op)!, operands, new Map()),
  );
}

class Interpreter {
  private readonly emitted: unknown[][] = [];
  private steps = 0;
  private depth = 0;
  /** To read an attribute takes far longer than most operations do. */
  private readonly attributes = new Map<Operation, Record<string, unknown>>();
  private readonly effects: Effects = {
    emit: (...values) => void this.emitted.push(structuredClone(values) as unknown[]),
    refuse(reason) {
      throw new Stop('refused', reason);
    },
  };

  constructor(private readonly stepLimit: number) {}

  attempt(run: (interpreter: this) => readonly unknown[]): Evaluation {
    try {
      const results = run(this);
      return { kind: 'returned', results, effects: this.emitted, steps: this.steps };
    } catch (stop) {
      if (stop instanceof Stop) return { ...stop, effects: this.emitted, steps: this.steps };
      throw stop;
    }
  }

  call(fn: Operation, args: readonly unknown[]): readonly unknown[] {
    if (this.depth === MAX_CALL_DEPTH) throw new Stop('step-limit', 'calls nest too deeply');
    this.depth++;
    const results = this.runRegion(fn.regions[0], args, new Map());
    this.depth--;
    return results;
  }

  resultsOf(op: Operation, definition: Definition, operands: readonly unknown[], frame: Frame): readonly unknown[] {
    const { role, results } = definition;
    if (role === 'constant') return Object.values(attributesOf(op, definition));
    if (role === 'call') return this.call(calleeOf(op)!, operands);
    const values = listFrom(results, this.evaluate(op, definition, operands, frame));
    if (values.length === op.resultCount && !values.includes(undefined)) return values;
    throw new TypeError(
      `the evaluate of ${op.name} must give a value for each of its results: ${results.map(([name]) => name).join(', ')}`,
    );
  }

  private runRegion(region: Region, given: readonly unknown[], frame: Frame): readonly unknown[] {
    let block: Block = region.first!;
    for (let args = given; ;) {
      for (const [at, argument] of block.arguments.entries()) frame.set(argument, args[at]);
      const { op, definition, operands } = this.runUpToEnd(block, frame);
      if (definition.role === 'return' || definition.role === 'yield') return operands;
      const destination = destinationsOf(op, definition)[this.choose(op, definition, operands, frame)];
      args = destination.arguments.map((value) => frame.get(value));
      block = destination.block;
    }
  }

  private runUpToEnd(block: Block, frame: Frame): { op: Operation; definition: Definition; operands: unknown[] } {
    for (let op = block.first!; ; op = op.next!) {
      this.steps++;
      if (this.steps > this.stepLimit) throw new Stop('step-limit', 'it ran out of steps');
      const definition = definitionFor(op);
      if (definition === undefined) throw new Stop('unsupported', `${op.name} is of no defined dialect`);
      const operands = op.operands.map((value) => frame.get(value));
      if (op.next === null) return { op, definition, operands };
      const results = this.resultsOf(op, definition, operands, frame);
      for (const [at, result] of op.results.entries()) frame.set(result, results[at]);
    }
  }

  /** The index of the successor that a terminator goes to. */
  private choose(op: Operation, definition: Definition, operands: readonly unknown[], frame: Frame): number {
    const { role, successors } = definition;
    const index = role === 'jump' ? 0 : successors.indexOf(this.evaluate(op, definition, operands, frame) as string);
    if (index < 0) throw new TypeError(`the evaluate of ${op.name} must give the name of a successor, or refuse`);
    return index;
  }

  private evaluate(op: Operation, definition: Definition, operands: readonly unknown[], frame: Frame): unknown {
    if (definition.evaluate === undefined) throw new Stop('unsupported', `${op.name} has no evaluate`);
    if (!this.attributes.has(op)) this.attributes.set(op, attributesOf(op, definition));
    const inputs = { ...byName(definition.operands, operands), ...this.attributes.get(op) };
    for (const [at, [name, rules]] of definition.regions.entries()) {
      inputs[name] = (args: Record<string, unknown> = {}) =>
        answerFrom(rules.results, this.runRegion(op.regions[at], inOrder(rules.arguments, args), frame));
    }
    return definition.evaluate(inputs, this.effects);
  }
}

/* One result stands for itself, and several go by their names. */

function listFrom(rules: Named<ValueRule>, answer: unknown): unknown[] {
  return inOrder(rules, rules.length === 1 ? { [rules[0][0]]: answer } : Object(answer));
}

function answerFrom(rules: Named<ValueRule>, values: readonly unknown[]): unknown {
  const named = byName(rules, values);
  return rules.length === 1 ? named[rules[0][0]] : named;
}
