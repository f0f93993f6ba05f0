/** Why an edit was refused. */
export type EditErrorCode =
  | 'attached'
  | 'conflict'
  | 'cycle'
  | 'detached'
  | 'during-delivery'
  | 'erased'
  | 'foreign-context'
  | 'in-use'
  | 'invalid-argument'
  | 'name-clash'
  | 'out-of-range'
  | 'type-mismatch';

/** A refused edit. Nothing was changed, and nothing was emitted. */
export class EditError extends Error {
  override readonly name = 'EditError';

  constructor(
    readonly code: EditErrorCode,
    message: string,
    /** The operation, block or value that the edit was aimed at, if there is one. */
    readonly subject?: object,
  ) {
    super(message);
  }
}
