import { checkOptions } from '../core/options.js';
import { defineStage } from './define-stage.js';
import { PipelineError, type Combinator, type Pipeline, type Stage } from './pass.js';
import type { Run } from './run.js';
import { toStage } from './stage.js';

/** Options of `checked`. */
export interface CheckedOptions {
  /** Takes back a change that could not be compared, too. By default, that is kept. */
  readonly only?: boolean;
}

/**
 * `checked(P)`: runs the old and the new code on the same inputs, by the program's `compare`. If they differ, the attempt
 * fails, and all that the pipeline did is taken back.
 */
export function checked<Root, Unit>(pipeline: Pipeline<Root, Unit>, options: CheckedOptions = {}): Stage<Root, Unit> {
  checkOptions('checked()', options, ['only']);
  const { only = false } = options;
  if (typeof only !== 'boolean')
    throw new PipelineError(`the option only of checked must be true or false, not ${only}`);
  return checkedStage(toStage(pipeline), only);
}

/** `source` is its text, if it was read from one. */
function checkedStage<Root, Unit>(
  inner: Stage<Root, Unit>,
  only: boolean,
  source = `checked(${inner.name})`,
): Stage<Root, Unit> {
  return defineStage({
    name: 'checked',
    pipelines: [inner],
    run: (subject, tools) => (tools as Run<Root, Unit>).runChecked(inner, subject, { only, spelling: source }),
  });
}

/** @internal */
export function checkedCombinator<Root, Unit>(): Combinator<Root, Unit> {
  return {
    name: 'checked',
    description: 'run the old and the new code, and take P back if they differ',
    options: { only: false },
    combine: (pipelines, { only }, _text, source) => checkedStage(toStage(pipelines), only === true, source),
  };
}
