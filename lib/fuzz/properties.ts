import * as fc from 'fast-check';
import { Operation } from '../ir/operation.js';
import { asProgram } from '../llvm/program.js';
import { parse } from '../llvm/syntax/parse.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import type { Pipeline } from '../pipeline/pass.js';
import type { Program } from '../pipeline/program.js';
import { runPipeline } from '../pipeline/run-pipeline.js';
import { toStage } from '../pipeline/stage.js';
import { Tracker } from '../tracker/tracker.js';
import type { IrProgram, ProgramOptions } from '../transforms/ir-program.js';
import { llvmModule } from './llvm-programs.js';
import { checkRefinement } from './refinement.js';
import { assertSame, PropertyFailure, snapshotIr, snapshotTracked, type Snapshot } from './snapshot.js';

/** What `passProperties` tests. */
export interface PassUnderTest<Input, Root, Unit> {
  readonly inputs: fc.Arbitrary<Input>;
  /** A fresh program in a fresh context. It must not share state with `input`, which is loaded more than once. */
  load(input: Input): Program<Root, Unit>;
  readonly pipeline: Pipeline<NoInfer<Root>, NoInfer<Unit>> | string;
  /** All that can be seen of the program. By default, its root is taken to be a module or a proxy from `track`. */
  snapshot?(program: Program<Root, Unit>): Snapshot;
}

/** What `fc.property` gives, a type that fast-check 4 and 5 name differently. */
export type PropertyOf<Input> = ReturnType<typeof fc.property<[Input]>>;

/** Properties for `fc.assert`. */
export type PassProperties<Input> = {
  readonly revertIsExact: PropertyOf<Input>;
  readonly redoIsExact: PropertyOf<Input>;
  /** A run that was reverted does not change what the next run gives. */
  readonly leavesNoTrace: PropertyOf<Input>;
  readonly isDeterministic: PropertyOf<Input>;
  /** No pass throws, or leaves IR that the program's `verify` refuses. */
  readonly outputVerifies: PropertyOf<Input>;
};

/** `PassProperties`, and that the output refines the input under `interpret`. */
export type LlvmPassProperties = PassProperties<string> & {
  readonly preservesMeaning: PropertyOf<string>;
};

type Checks<Input, Properties> = Record<keyof Properties, (input: Input) => void>;

/** The properties of a pass or a pipeline on any tracked IR. */
export function passProperties<Input, Root, Unit>(test: PassUnderTest<Input, Root, Unit>): PassProperties<Input> {
  return asProperties(test.inputs, passChecks(test));
}

/** The properties of a pass or a pipeline on LLVM IR, by default over `llvmModule()`. */
export function llvmPassProperties(
  pipeline: Pipeline<Operation, Operation> | string,
  { inputs = llvmModule(), ...options }: ProgramOptions & { readonly inputs?: fc.Arbitrary<string> } = {},
): LlvmPassProperties {
  const load = (text: string): IrProgram => asProgram(parse(text), options);
  // A pipeline that cannot run is refused here, and is not taken for a counterexample.
  toStage(typeof pipeline === 'string' ? parsePipeline(pipeline, load('').passes) : pipeline);
  // If nothing can be judged, fast-check says that it skipped too many inputs.
  return asProperties(
    inputs,
    llvmChecks({ pipeline, load }, (compared) => fc.pre(compared > 0)),
  );
}

function asProperties<Input, Name extends string>(
  inputs: fc.Arbitrary<Input>,
  checks: Record<Name, (input: Input) => void>,
): Record<Name, PropertyOf<Input>> {
  const entries = Object.entries<(input: Input) => void>(checks).map(([name, check]) => [
    name,
    fc.property(inputs, check),
  ]);
  return Object.fromEntries(entries) as Record<Name, PropertyOf<Input>>;
}

/** @internal */
export function passChecks<Input, Root, Unit>(
  test: Omit<PassUnderTest<Input, Root, Unit>, 'inputs'>,
): Checks<Input, PassProperties<Input>> {
  const { pipeline } = test;
  const snapshot = (program: Program<Root, Unit>): Snapshot => {
    const { root } = program;
    if (test.snapshot) return test.snapshot(program);
    if (root instanceof Operation) return snapshotIr(root, program.print && (() => program.print!(root as Unit)));
    const { text, items } = snapshotTracked(root as object);
    const printed = program.print ? [...program.units()].map((unit) => `${program.print!(unit)}\n`) : [];
    return { text: printed.join('') + text, items };
  };
  const runAndRevert = (program: Program<Root, Unit>): Program<Root, Unit> => {
    Tracker.of(program.context).transact(() => runPipeline(program, pipeline), { keepIf: () => false });
    return program;
  };
  /** Two programs share no objects, so only their texts can be compared. */
  const outputOf = (program: Program<Root, Unit>): Snapshot => {
    runPipeline(program, pipeline);
    return { text: snapshot(program).text, items: [] };
  };
  return {
    outputVerifies(input) {
      const [failure] = runPipeline(test.load(input), pipeline).failures;
      if (failure)
        throw new PropertyFailure(`${failure.pass} failed on ${failure.unit ?? 'the program'}: ${failure.cause}`, {
          cause: failure.error,
        });
    },
    revertIsExact(input) {
      const program = test.load(input);
      assertSame(snapshot(program), snapshot(runAndRevert(program)), 'the revert is not exact');
    },
    redoIsExact(input) {
      const program = test.load(input);
      const tracker = Tracker.of(program.context);
      const before = snapshot(program);
      const { changed } = tracker.transact(() => runPipeline(program, pipeline));
      const after = snapshot(program);
      if (changed) tracker.undo();
      assertSame(before, snapshot(program), 'the undo is not exact');
      if (changed) tracker.redo();
      assertSame(after, snapshot(program), 'the redo is not exact');
    },
    isDeterministic: (input) => assertSame(outputOf(test.load(input)), outputOf(test.load(input)), 'two runs differ'),
    leavesNoTrace: (input) =>
      assertSame(outputOf(test.load(input)), outputOf(runAndRevert(test.load(input))), 'a reverted run left a trace'),
  };
}

/** @internal */
export function llvmChecks(
  test: Omit<PassUnderTest<string, Operation, Operation>, 'inputs'>,
  onJudged: (compared: number) => void,
): Checks<string, LlvmPassProperties> {
  return {
    ...passChecks(test),
    preservesMeaning(input) {
      const program = test.load(input);
      runPipeline(program, test.pipeline);
      onJudged(checkRefinement(test.load(input).root, program.root));
    },
  };
}
