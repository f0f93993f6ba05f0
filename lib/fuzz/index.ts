export { editableIr } from './editable-ir.js';
export { applyEdits, edit, editScript, type Edit, type EditKind, type EditOptions } from './edits.js';
export { checkHistory, historyCommands, HistoryModel, type Editable, type HistoryCommand } from './history-model.js';
export { differenceBetween, PropertyFailure, snapshotIr, snapshotTracked, type Snapshot } from './snapshot.js';
