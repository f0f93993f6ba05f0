import { checkOptions } from '../core/options.js';
import type { PipelineResult } from './attempt.js';
import { parsePipeline } from './parse-pipeline.js';
import type { Pipeline, PipelineText } from './pass.js';
import type { Program } from './program.js';
import { Run } from './run.js';
import { PIPELINE_OPTIONS, type PipelineOptions } from './run-options.js';
import { toStage } from './stage.js';
import { refusingRawEdits } from './untracked.js';
import { finishLater, finishNow, type Work } from './work.js';

/**
 * Runs each pass in a transaction. One that throws, leaves invalid IR or exceeds the budget is rolled back for that unit,
 * and the rest goes on. Unless a checkpoint is open around it, each outermost attempt that is kept is one undo step.
 */
export function runPipeline<Root, Unit>(
  program: Program<Root, Unit>,
  pipeline: Pipeline<NoInfer<Root>, NoInfer<Unit>> | PipelineText,
  options: PipelineOptions<NoInfer<Root | Unit>> = {},
): PipelineResult {
  return finishNow(start(program, pipeline, options), 'a pass or cost returned a promise: use runPipelineAsync()');
}

/** `runPipeline`, for passes or a cost that return promises. Nothing else may edit the context meanwhile. */
export async function runPipelineAsync<Root, Unit>(
  program: Program<Root, Unit>,
  pipeline: Pipeline<NoInfer<Root>, NoInfer<Unit>> | PipelineText,
  options: PipelineOptions<NoInfer<Root | Unit>> = {},
): Promise<PipelineResult> {
  return finishLater(start(program, pipeline, options));
}

function start<Root, Unit>(
  program: Program<Root, Unit>,
  pipeline: Pipeline<Root, Unit> | string,
  options: PipelineOptions<Root | Unit>,
): Work<PipelineResult> {
  if (typeof program?.units !== 'function')
    throw new TypeError('a pipeline runs on a program, such as asProgram(module)');
  checkOptions('runPipeline()', options, PIPELINE_OPTIONS);
  const parsed = typeof pipeline === 'string' ? parsePipeline(pipeline, program.passes ?? []) : pipeline;
  const stage = toStage(parsed);
  return refusingRawEdits(program, new Run(program, options).complete(stage));
}
