/* What must hold of any pass. Each check is `Work`, so that it serves passes that wait and passes that do not. */
import type * as fc from 'fast-check';
import type { Change } from '../core/stream/change.js';
import { Tracker } from '../core/tracker/tracker.js';
import { anatomyOf } from '../ir/anatomy/anatomy.js';
import { showValue } from '../objects/show-value.js';
import type { PipelineResult } from '../pipeline/attempt.js';
import { showDifference, type Compare, type CompareResult } from '../pipeline/comparison.js';
import type { Pipeline, PipelineText } from '../pipeline/pass.js';
import type { Program } from '../pipeline/program.js';
import { PropertyFailure } from '../pipeline/property-failure.js';
import { comparisonsOf } from '../pipeline/questions.js';
import { showThrown } from '../pipeline/show-thrown.js';
import { awaited, type Work } from '../pipeline/work.js';
import { assertSame, snapshotIr, snapshotTracked, type Snapshot } from './snapshot.js';

/** What `passProperties` tests. */
export interface PassUnderTest<Input, Root, Unit> {
  /** What fast-check draws each case from, and shrinks a failure by. `load` makes a program of each. */
  readonly inputs: fc.Arbitrary<Input>;
  /** A fresh program in a fresh context. It must not share state with `input`, which is loaded more than once. */
  load(input: Input): Program<Root, Unit>;
  /** What is tested. As text, it can name the `passes` of the loaded program. */
  readonly pipeline: Pipeline<NoInfer<Root>, NoInfer<Unit>> | PipelineText;
  /** All that can be seen of the program. By default, its root is taken to be a module or a proxy from `track`. */
  snapshot?(program: Program<Root, Unit>): Snapshot;
  /**
   * Runs a program, and gives what it did, as plain data. It must not edit. With it, there is `preservesMeaning` too. An input on
   * which it throws is skipped.
   */
  run?(root: Root): unknown;
}

/** Throws if a property does not hold of the input. */
export type Check<Input> = (input: Input) => Work<unknown>;

/** `runPipeline`, or `runPipelineAsync`. */
export type Runner = <Root, Unit>(
  program: Program<Root, Unit>,
  pipeline: Pipeline<Root, Unit> | string,
) => PipelineResult | Promise<PipelineResult>;

type CheckName = 'outputVerifies' | 'revertIsExact' | 'redoIsExact' | 'isDeterministic' | 'leavesNoTrace';

export class PassChecks<Input, Root, Unit> {
  constructor(
    private readonly test: Omit<PassUnderTest<Input, Root, Unit>, 'inputs'>,
    private readonly runner: Runner,
  ) {}

  /** The checks one by one. Each loads the input for itself. */
  each(): Record<CheckName, Check<Input>> {
    return {
      outputVerifies: (input) => this.run(this.test.load(input)),
      revertIsExact: (input) => this.revertIsExact(input),
      redoIsExact: (input) => this.runAndRedo(this.test.load(input)),
      isDeterministic: (input) => this.isDeterministic(input),
      leavesNoTrace: (input) => this.leavesNoTrace(input),
    };
  }

  /**
   * All the checks at once, with a third of the loads and runs. It gives what came of comparing the input with the
   * output, or undefined if the pipeline changes nothing.
   */
  *all(input: Input): Work<CompareResult[] | undefined> {
    const kept = this.test.load(input);
    const { output, isChanged } = yield* this.runAndRedo(kept);
    if (!isChanged) return undefined;
    const reverted = this.test.load(input);
    const original = this.snapshot(reverted);
    assertSame(output, yield* this.runAndRevert(reverted), 'two runs differ');
    assertSame(original, this.snapshot(reverted), 'the revert is not exact');
    const checkpoint = Tracker.of(reverted.context).checkpoint();
    assertSame(output, yield* this.outputOf(reverted), 'a reverted run left a trace');
    return yield* assertSameMeaning(reverted, checkpoint.changes);
  }

  /** Throws if the output does something else than the input. Says whether it has shown anything, or had nothing to show. */
  *preservesMeaning(input: Input): Work<boolean> {
    const loaded = this.test.load(input);
    const { run } = this.test;
    const program = run ? { ...loaded, compareRoot: comparingBy(run) } : loaded;
    const checkpoint = Tracker.of(program.context).checkpoint();
    yield* this.run(program);
    return isJudged(yield* assertSameMeaning(program, checkpoint.changes));
  }

  private *revertIsExact(input: Input): Work<void> {
    const program = this.test.load(input);
    const before = this.snapshot(program);
    yield* this.runAndRevert(program);
    assertSame(before, this.snapshot(program), 'the revert is not exact');
  }

  private *isDeterministic(input: Input): Work<void> {
    const first = yield* this.outputOf(this.test.load(input));
    assertSame(first, yield* this.outputOf(this.test.load(input)), 'two runs differ');
  }

  private *leavesNoTrace(input: Input): Work<void> {
    const fresh = yield* this.outputOf(this.test.load(input));
    const program = this.test.load(input);
    yield* this.runAndRevert(program);
    assertSame(fresh, yield* this.outputOf(program), 'a reverted run left a trace');
  }

  /** A pipeline takes back a pass that fails, and nothing that is then checked would be about that pass. So it throws. */
  *run(program: Program<Root, Unit>): Work<PipelineResult> {
    const result = yield* awaited(this.runner(program, this.test.pipeline));
    assertNoFailure(result);
    return result;
  }

  private *outputOf(program: Program<Root, Unit>): Work<Snapshot> {
    yield* this.run(program);
    return textOf(this.snapshot(program));
  }

  /** Gives the output as it was before the revert. */
  private *runAndRevert(program: Program<Root, Unit>): Work<Snapshot> {
    const checkpoint = Tracker.of(program.context).checkpoint();
    const output = yield* this.outputOf(program);
    checkpoint.revert();
    return output;
  }

  /** Runs the pipeline as one step, and checks that to undo and to redo that is exact. */
  private *runAndRedo(program: Program<Root, Unit>): Work<{ output: Snapshot; isChanged: boolean }> {
    const tracker = Tracker.of(program.context);
    const before = this.snapshot(program);
    const checkpoint = tracker.checkpoint();
    const result = yield* this.run(program);
    checkpoint.accept();
    const after = this.snapshot(program);
    if (result.changed) {
      tracker.undo();
      assertSame(before, this.snapshot(program), 'the undo is not exact');
      tracker.redo();
      assertSame(after, this.snapshot(program), 'the redo is not exact');
    } else assertSame(before, after, 'the undo is not exact');
    return { output: textOf(after), isChanged: result.changed && after.text !== before.text };
  }

  private snapshot(program: Program<Root, Unit>): Snapshot {
    const { root } = program;
    if (this.test.snapshot) return this.test.snapshot(program);
    const { module } = anatomyOf(program);
    if (module !== undefined) return snapshotIr(module, program.print && (() => program.print!(module as Unit)));
    const { text, items } = snapshotTracked(root as object);
    const printed = program.print ? [...program.units()].map((unit) => `${program.print!(unit)}\n`) : [];
    return { text: printed.join('') + text, items };
  }
}

/** The changes count as those of one pass on the root, which may have known all of the program. */
export function* assertSameMeaning<Root, Unit>(
  program: Program<Root, Unit>,
  changes: readonly Change[],
): Work<CompareResult[]> {
  if (!program.compare && !program.compareRoot) return [{ kind: 'unknown', reason: 'the language has no interpreter' }];
  const comparisons = changes.length > 0 ? yield* comparisonsOf(program, program.root, { changes, seed: 1 }) : [];
  const difference = comparisons.find((each) => each.kind === 'different');
  if (difference !== undefined) throw new PropertyFailure(showDifference(difference));
  return comparisons;
}

function comparingBy<Root>(run: (root: Root) => unknown): Compare<Root> {
  const outcomeOf = (root: Root): { text: string; hasThrown: boolean } => {
    try {
      return { text: `gives ${showValue(run(root))}`, hasThrown: false };
    } catch (error) {
      return { text: `throws ${showThrown(error)}`, hasThrown: true };
    }
  };
  return (root, { before }) => {
    const old = before(() => outcomeOf(root));
    if (old.hasThrown) return { kind: 'unknown', reason: old.text };
    const { text } = outcomeOf(root);
    return text === old.text
      ? { kind: 'same' }
      : { kind: 'different', inputs: 'a run of the program', before: old.text, after: text };
  };
}

/** Whether some of what has changed was compared, or no code that runs has changed. */
export function isJudged(comparisons: readonly CompareResult[]): boolean {
  return comparisons.length === 0 || comparisons.some(({ kind }) => kind === 'same');
}

/** Two programs share no objects, so only their texts can be compared. */
function textOf({ text }: Snapshot): Snapshot {
  return { text, items: [] };
}

function assertNoFailure({ failures: [failure] }: PipelineResult): void {
  if (failure === undefined) return;
  const message = `${failure.pass} failed on ${failure.unit ?? 'the program'}: ${failure.cause}`;
  throw new PropertyFailure(message, { cause: failure.error });
}
