/**
 * The stream of changes, the tracker, pipelines, and the IR and tools that every dialect shares.
 * @module rewind-ir
 */

export type { Change, ChangeKinds, ChangeOf, Origin } from './stream/change.js';
export { Context } from './stream/context.js';
export { isChange, type ChangePattern } from './stream/guards.js';
export { EditError, type EditErrorCode } from './stream/edit-error.js';

export type { Checkpoint } from './tracker/checkpoint.js';
export { RevertMismatchError, TrackerError, type TrackerErrorCode } from './tracker/errors.js';
export type { Position, Step, StepMetadata } from './tracker/step.js';
export { Tracker, type TrackerEvent, type TrackerOptions } from './tracker/tracker.js';
export type { TransactOptions } from './tracker/transaction.js';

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

export { reversePostOrder } from './analysis/block-order.js';
export type { DominatorTree } from './analysis/dominators.js';
export type { Problem } from './analysis/verifier.js';

export type { Annotation, Annotator, PrintOptions, Spelling } from './printer/annotator.js';
export type { ParseOptions } from './source/options.js';
export { ParseError, type SourcePosition } from './source/parse-error.js';

export { dominatorsOf } from './analysis/cache.js';
export { additiveCost, instructionCount, type Weigh } from './analysis/cost.js';

export type { Attempt, PassFailure, PassStatistics, PipelineObserver, PipelineResult } from './pipeline/attempt.js';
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
export type { PipelineOptions } from './pipeline/run.js';
export { defineStage, type StageDefinition } from './pipeline/define-stage.js';
export type { ExecuteOptions, OpenAttempt, StageTools, Verdict } from './pipeline/stage-tools.js';
export { search, type SearchMove, type SearchOptions, type SearchProgress } from './pipeline/search.js';
export { toStage } from './pipeline/stage.js';
export type { Work } from './pipeline/work.js';

export { dce, eraseDead, isDead } from './transforms/dce.js';
export type { IrPass, IrProgram, ProgramOptions } from './transforms/ir-program.js';
export { reuseExisting } from './transforms/reuse.js';

export { summarize, type IrNode, type NetChanges } from './ir/summary.js';
export { changeAnnotator } from './printer/change-annotator.js';
export { Builder, type BuilderOptions, type Folder } from './builder/builder.js';
export { builderGuard, transactionGuard } from './visitor/guards.js';
export type { Guard, VisitCallback, VisitorRegistry, VisitResult } from './visitor/registry.js';
export { Visitor, type VisitOrder } from './visitor/visitor.js';

export { defineChange, type ChangeDefinition, type CustomChange } from './stream/custom-change.js';
export * from './tracked/index.js';
export { captureProgram, type CaptureProgramOptions } from './pipeline/capture-program.js';

export { JournalError, type JournalCodec } from './journal/format.js';
export { replayJournal, type ReplayResult } from './journal/replay.js';
export { JournalWriter } from './journal/writer.js';
export { rewrite, rewriteAfter, type Pattern } from './transforms/rewriter.js';
export { loopsOf, type Loop, type LoopNest } from './analysis/loops.js';
export type { Language } from './language/language.js';
export type { Reduction } from './pipeline/reduction.js';
