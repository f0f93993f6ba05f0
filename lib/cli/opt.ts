import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { Tracker } from '../tracker/tracker.js';
import { count, EXIT, Failure, say } from './failure.js';
import { writeResult } from './files.js';
import { readInput } from './input.js';

export interface OptOptions {
  readonly passes?: string;
  readonly output?: string;
  readonly strict?: boolean;
}

export async function opt(path: string, options: OptOptions): Promise<void> {
  const { dialect, module } = await readInput(path);
  new Tracker(module.context, { historyLimit: 0 });
  const { failures, statistics } = await runPipelineAsync(dialect.asProgram(module), options.passes ?? '');
  for (const { pass, changes } of statistics)
    if (pass === 'revert') say(`revert: took back ${count(changes, 'change')}`);
  for (const { pass, unit, cause } of failures) say(`warning: ${pass} failed on ${unit} and was rolled back: ${cause}`);
  if (options.strict && failures.length > 0) throw new Failure(EXIT.failed, 'error: a pass failed');
  writeResult(options.output, dialect.print(module));
}
