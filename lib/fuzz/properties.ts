import * as fc from 'fast-check';
import { checkOptions } from '../core/options.js';
import type { IrProgram, ProgramOptions } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import { asProgram } from '../llvm/program.js';
import { parse } from '../llvm/syntax/parse.js';
import type { DefinedDialect } from '../mlir/defined/define-dialect.js';
import { asProgram as asMlirProgram } from '../mlir/program.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { PipelineError, type Pipeline } from '../pipeline/pass.js';
import { runPipeline, runPipelineAsync } from '../pipeline/run-pipeline.js';
import { toStage } from '../pipeline/stage.js';
import { finishLater, finishNow, WouldWait } from '../pipeline/work.js';
import { dialectModule } from './dialect-programs.js';
import { llvmModule } from './llvm-programs.js';
import { PassChecks, type Check, type PassUnderTest, type Runner } from './pass-checks.js';

/** What `fc.property` gives, a type that fast-check 4 and 5 name differently. */
export type PropertyOf<Input> = ReturnType<typeof fc.property<[Input]>>;

/** Properties for `fc.assert`. Each also fails if a pass throws, or leaves invalid IR. */
export type PassProperties<Input> = {
  /** Reverting a run gives back the same objects, in the same order and with the same text. */
  readonly revertIsExact: PropertyOf<Input>;
  /** Undoing a run gives back the very input, and redoing it the very output. */
  readonly redoIsExact: PropertyOf<Input>;
  /** A run that was reverted does not change what the next run gives. */
  readonly leavesNoTrace: PropertyOf<Input>;
  /** Two runs, each on a fresh load of one input, give the same text. */
  readonly isDeterministic: PropertyOf<Input>;
  /** No pass throws, or leaves IR that the program's `verify` refuses. */
  readonly outputVerifies: PropertyOf<Input>;
};

/** `PassProperties`, for programs that can be run. */
export type MeaningProperties<Input> = PassProperties<Input> & {
  /** The output does what the input did, as `checked` tests it. An input that changed, but of which no run can be judged, is skipped. */
  readonly preservesMeaning: PropertyOf<Input>;
};

/** Those of a pass on LLVM IR, whose inputs are texts. */
export type LlvmPassProperties = MeaningProperties<string>;

/** The same properties as `Properties`, for `await fc.assert(...)`. */
export type AsyncProperties<Input, Properties> = {
  readonly [Name in keyof Properties]: Parameters<typeof fc.assert<[Input]>>[0];
};

const TEST_PARTS = ['inputs', 'load', 'pipeline', 'snapshot', 'run'] as const;

/** The properties of a pass or a pipeline on any tracked IR. */
export function passProperties<Input, Root, Unit>(
  test: PassUnderTest<Input, Root, Unit> & Required<Pick<PassUnderTest<Input, Root, Unit>, 'run'>>,
): MeaningProperties<Input>;
/** Without `run`, there is no `preservesMeaning`. */
export function passProperties<Input, Root, Unit>(test: PassUnderTest<Input, Root, Unit>): PassProperties<Input>;
export function passProperties<Input, Root, Unit>(test: PassUnderTest<Input, Root, Unit>): PassProperties<Input> {
  checkOptions('passProperties()', test, TEST_PARTS);
  const checks = new PassChecks(test, runAtOnce);
  return asProperties(atOnce, test.inputs, test.run ? withMeaning(checks) : checks.each());
}

/** `passProperties`, for passes that return promises. */
export function passPropertiesAsync<Input, Root, Unit>(
  test: PassUnderTest<Input, Root, Unit> & Required<Pick<PassUnderTest<Input, Root, Unit>, 'run'>>,
): AsyncProperties<Input, MeaningProperties<Input>>;
/** Without `run`, there is no `preservesMeaning`. */
export function passPropertiesAsync<Input, Root, Unit>(
  test: PassUnderTest<Input, Root, Unit>,
): AsyncProperties<Input, PassProperties<Input>>;
export function passPropertiesAsync<Input, Root, Unit>(
  test: PassUnderTest<Input, Root, Unit>,
): AsyncProperties<Input, PassProperties<Input>> {
  checkOptions('passPropertiesAsync()', test, TEST_PARTS);
  const checks = new PassChecks(test, runPipelineAsync);
  return asProperties(waiting, test.inputs, test.run ? withMeaning(checks) : checks.each());
}

/** The properties of a pass or a pipeline on a dialect from `defineDialect`, by default over `dialectModule(dialect)`. */
export function dialectPassProperties(
  dialect: Pick<DefinedDialect, 'language' | 'parse'>,
  pipeline: Pipeline<Operation, Operation> | string,
  options: ProgramOptions & {
    /** The texts of valid modules to test on, in place of `dialectModule(dialect)`. */
    readonly inputs?: fc.Arbitrary<string>;
  } = {},
): MeaningProperties<string> {
  checkOptions('dialectPassProperties()', options, ['inputs', 'cost', 'passes']);
  const { inputs = dialectModule(dialect), ...programOptions } = options;
  const load = (text: string): IrProgram => asMlirProgram(dialect.parse(text), programOptions);
  return asProperties(atOnce, inputs, checksOfText(pipeline, load, runAtOnce));
}

/** The properties of a pass or a pipeline on LLVM IR, by default over `llvmModule()`. */
export function llvmPassProperties(
  pipeline: Pipeline<Operation, Operation> | string,
  options: ProgramOptions & {
    /** The texts of valid modules to test on, in place of `llvmModule()`. */
    readonly inputs?: fc.Arbitrary<string>;
  } = {},
): LlvmPassProperties {
  checkOptions('llvmPassProperties()', options, ['inputs', 'cost', 'passes']);
  const { inputs = llvmModule(), ...programOptions } = options;
  return asProperties(atOnce, inputs, llvmChecks(pipeline, programOptions, runAtOnce));
}

/** `llvmPassProperties`, for passes that return promises, such as those that run LLVM's own tools. */
export function llvmPassPropertiesAsync(
  pipeline: Pipeline<Operation, Operation> | string,
  options: ProgramOptions & {
    /** The texts of valid modules to test on, in place of `llvmModule()`. */
    readonly inputs?: fc.Arbitrary<string>;
  } = {},
): AsyncProperties<string, LlvmPassProperties> {
  checkOptions('llvmPassPropertiesAsync()', options, ['inputs', 'cost', 'passes']);
  const { inputs = llvmModule(), ...programOptions } = options;
  return asProperties(waiting, inputs, llvmChecks(pipeline, programOptions, runPipelineAsync));
}

function llvmChecks(
  pipeline: Pipeline<Operation, Operation> | string,
  options: ProgramOptions,
  run: Runner,
): Record<keyof LlvmPassProperties, Check<string>> {
  return checksOfText(pipeline, (text) => asProgram(parse(text), options), run);
}

function checksOfText(
  pipeline: Pipeline<Operation, Operation> | string,
  load: (text: string) => IrProgram,
  run: Runner,
): Record<keyof LlvmPassProperties, Check<string>> {
  // A pipeline that cannot run is refused here, and is not taken for a counterexample.
  toStage(typeof pipeline === 'string' ? parsePipeline(pipeline, load('').passes) : pipeline);
  return withMeaning(new PassChecks({ pipeline, load }, run));
}

function withMeaning<Input, Root, Unit>(
  checks: PassChecks<Input, Root, Unit>,
): Record<keyof MeaningProperties<Input>, Check<Input>> {
  return {
    ...checks.each(),
    *preservesMeaning(input) {
      // If nothing can be judged, fast-check says that it skipped too many inputs.
      fc.pre(yield* checks.preservesMeaning(input));
    },
  };
}

const NEEDS_ASYNC = 'a pass returned a promise: use passPropertiesAsync() or llvmPassPropertiesAsync()';

const runAtOnce: Runner = (program, pipeline) => {
  try {
    return runPipeline(program, pipeline);
  } catch (error) {
    throw error instanceof WouldWait ? new PipelineError(NEEDS_ASYNC) : error;
  }
};

/** @internal In fast-check 5 every property may wait, so it need not have a second kind. */
export function asyncProperty<Input>(
  inputs: fc.Arbitrary<Input>,
  check: (input: Input) => Promise<void>,
): PropertyOf<Input> {
  const create = (Reflect.get(fc, 'asyncProperty') ?? fc.property) as unknown as (
    ...parts: unknown[]
  ) => PropertyOf<Input>;
  return create(inputs, check);
}

/** How a check becomes a property: one that runs at once, or one that may wait. */
type Form = <Input>(inputs: fc.Arbitrary<Input>, check: Check<Input>) => PropertyOf<Input>;

const atOnce: Form = (inputs, check) => fc.property(inputs, (input) => void finishNow(check(input), NEEDS_ASYNC));
const waiting: Form = (inputs, check) => asyncProperty(inputs, async (input) => void (await finishLater(check(input))));

function asProperties<Input, Name extends string>(
  form: Form,
  inputs: fc.Arbitrary<Input>,
  checks: Record<Name, Check<Input>>,
): Record<Name, PropertyOf<Input>> {
  const entries = Object.entries<Check<Input>>(checks).map(([name, check]) => [name, form(inputs, check)]);
  return Object.fromEntries(entries) as Record<Name, PropertyOf<Input>>;
}
