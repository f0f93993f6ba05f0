/**
 * Generators and properties for fast-check, which test passes and tracked IR.
 * @module rewind-ir/fuzz
 */

export { dialectModule } from './dialect-programs.js';
export { editableTree, treeEdit, type TreeEdit } from './tree-edits.js';
export { editableIr } from './editable-ir.js';
export { applyEdits, edit, editScript, type Edit, type EditKind, type EditOptions } from './edits.js';
export { checkHistory, historyCommands, HistoryModel, type Editable, type HistoryCommand } from './history-model.js';
export { differenceBetween, snapshotIr, snapshotTracked, type Snapshot } from './snapshot.js';
export { interpret, type Execution, type InterpretOptions, type Scalar } from '../llvm/interpreter/interpret.js';
export { llvmFunction, llvmModule } from './llvm-programs.js';
export type { PassUnderTest } from './pass-checks.js';
export { mlirModule } from './mlir-programs.js';
export {
  dialectPassProperties,
  llvmPassProperties,
  llvmPassPropertiesAsync,
  passProperties,
  passPropertiesAsync,
  type AsyncProperties,
  type LlvmPassProperties,
  type MeaningProperties,
  type PassProperties,
  type PropertyOf,
} from './properties.js';
export { checkRefinement } from '../llvm/comparison/refinement.js';
export { PropertyFailure } from '../pipeline/property-failure.js';
