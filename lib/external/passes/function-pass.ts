/* A pass on functions that an outside tool works out, for many of them in each process. */
import type { Context } from '../../core/stream/context.js';
import { timeOf } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import type { UnitPass } from '../../pipeline/pass.js';
import { BatchRunner, type BatchTool } from '../batch-runner.js';
import { ToolError } from '../run-tool.js';
import { Answers, UNCHANGED, type Answer } from './answers.js';

export interface FunctionTool extends BatchTool<Operation, Answer> {
  readonly name: string;
  /** Edits the function until it equals its counterpart in the tool's output. */
  adopt(fn: Operation, output: Operation): void;
}

export function functionPass(tool: FunctionTool): UnitPass<Operation, Operation> {
  const createRunner = (context: Context): BatchRunner<Operation, Answer> =>
    new BatchRunner(tool, Answers.of(context).memoryOf(tool));

  /** An output that turns out to change nothing need not be kept, nor compared again. */
  function adopt(fn: Operation, answer: Answer | ToolError): void {
    if (answer instanceof ToolError) throw answer;
    if (answer === UNCHANGED) return;
    const before = timeOf(fn.context);
    tool.adopt(fn, answer.module);
    if (timeOf(fn.context) === before) Answers.of(fn.context).memoryOf(tool).set(tool.questionFor(fn).key, UNCHANGED);
  }

  return {
    name: tool.name,
    prefetch: (units, { context }) => createRunner(context).answers(units),
    run(fn, { context }) {
      const runner = createRunner(context);
      const known = runner.remembered(fn);
      return known === undefined ? runner.answer(fn).then((answer) => adopt(fn, answer)) : adopt(fn, known);
    },
  };
}
