/**
 * The stream of changes, the tracker, pipelines, and the IR and tools that every dialect shares.
 * @module rewind-ir
 */

export type { Change, ChangeKinds, ChangeOf, Origin } from './core/stream/change.js';
export { Context } from './core/stream/context.js';
export { isChange, type ChangePattern } from './core/stream/guards.js';
export { EditError, type EditErrorCode } from './core/stream/edit-error.js';

export type { Checkpoint } from './core/tracker/checkpoint.js';
export { RevertMismatchError, TrackerError, type TrackerErrorCode } from './core/tracker/errors.js';
export type { Position, Step, StepMetadata } from './core/tracker/step.js';
export type { HistoryStatus } from './core/tracker/status.js';
export type { TrackerEvent } from './core/tracker/events.js';
export type { TrackerOptions } from './core/tracker/options.js';
export { Tracker } from './core/tracker/tracker.js';
export type { TransactOptions } from './core/tracker/transaction.js';

export type { AttributeInit, AttributeObject, AttributeValue } from './ir/attributes.js';
export { Block, type BlockInit } from './ir/block.js';
export type {
  ArgumentPlace,
  BlockPlace,
  FieldChange,
  IrChange,
  NodeChange,
  OperationPlace,
  PlacementChange,
  ReplaceChange,
  SlotChange,
} from './ir/changes/events.js';
export { isIrChange } from './ir/changes/events.js';
export { cloneBlocks, type CloneMap } from './ir/clone.js';
export type { Dialect, Traits } from './ir/dialect.js';
export { eraseBlocks, eraseOperations } from './ir/erase.js';
export { InsertionPoint } from './ir/insertion-point.js';
export { Operation } from './ir/operation.js';
export type { OperationInit } from './ir/operation-parts.js';
export type { Region } from './ir/region.js';
export type { Type } from './ir/type.js';
export type { Usable } from './ir/usable.js';
export type { Use, UseRole } from './ir/use.js';
export type { Argument, Constant, Result, Value } from './ir/value.js';

export { reversePostOrder } from './ir/analysis/block-order.js';
export type { DominatorTree } from './ir/analysis/dominators.js';
export type { Problem } from './ir/analysis/verifier.js';

export type { Annotation, Annotator, PrintOptions, Spelling } from './ir/text/annotator.js';
export type { ParseOptions } from './ir/text/parse-options.js';
export { ParseError, type SourcePosition } from './ir/text/parse-error.js';

export { dominatorsOf } from './ir/analysis/cache.js';
export { additiveCost, instructionCount, type Weigh } from './ir/analysis/cost.js';

export type { Attempt, PassFailure, PassStatistics, PipelineObserver, PipelineResult } from './pipeline/attempt.js';
export { checked, type CheckedOptions } from './pipeline/checked.js';
export type { Compare, CompareTools, CompareResult, ComparisonCounts, Difference } from './pipeline/comparison.js';
export { best, fixpoint, ifCheaper, revert } from './pipeline/combinators.js';
export { PipelineError } from './pipeline/pass.js';
export type {
  AnyPass,
  Combinator,
  Pass,
  PassInfo,
  PassOptions,
  PassTools,
  Pipeline,
  PipelineText,
  RootPass,
  Stage,
  UnitPass,
  Unscoped,
} from './pipeline/pass.js';
export type { Cost, Program, Verify } from './pipeline/program.js';
export { runPipeline, runPipelineAsync } from './pipeline/run-pipeline.js';
export type { PipelineOptions } from './pipeline/run-options.js';
export { defineStage, type StageDefinition } from './pipeline/define-stage.js';
export type { ExecuteOptions, OpenAttempt, StageTools, Verdict } from './pipeline/stage-tools.js';
export { search, type SearchMove, type SearchOptions, type SearchProgress } from './pipeline/search.js';
export { toStage } from './pipeline/stage.js';
export type { Work } from './pipeline/work.js';

export { earlyCse } from './ir/passes/cse.js';
export { dce, eraseDead, isDead } from './ir/passes/dce.js';
export type { IrPass, IrProgram, ProgramOptions } from './ir/language/ir-program.js';
export { reuseExisting } from './ir/passes/reuse.js';

export { summarize, type NetChanges } from './ir/summary.js';
export type { IrNode } from './ir/touched.js';
export { changeAnnotator } from './ir/text/change-annotator.js';
export { Builder, type BuilderOptions, type Folder } from './ir/builder.js';
export { builderGuard, transactionGuard } from './ir/visitor/guards.js';
export type { Guard, VisitCallback, VisitorRegistry, VisitResult } from './ir/visitor/registry.js';
export { Visitor, type VisitOrder } from './ir/visitor/visitor.js';

export { defineChange, type ChangeDefinition, type CustomChange } from './core/stream/custom-change.js';
export * from './objects/index.js';
export { captureProgram, type CaptureProgramOptions } from './pipeline/capture-program.js';

export { JournalError, type JournalCodec } from './ir/journal/format.js';
export { objectCodec, type ObjectCodec, type ObjectCodecOptions } from './ir/journal/object-codec.js';
export type { ReplayResult } from './ir/journal/player.js';
export { followJournal, replayJournal } from './ir/journal/replay.js';
export { undoOnly } from './ir/anatomy/undo-only.js';
export { JournalWriter, type JournalWriterOptions } from './ir/journal/writer.js';
export { rewrite, rewriteAfter, type Pattern } from './ir/passes/rewriter.js';
export { loopsOf, type Loop, type LoopNest } from './ir/analysis/loops.js';
export type { Language } from './ir/language/language.js';
export type { Reduction } from './pipeline/reduction.js';
