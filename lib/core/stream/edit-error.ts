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
  /** Tells it from other errors where `instanceof` cannot be used. */
  override readonly name = 'EditError';

  /** Throw one from an edit of your own, before it has changed anything. */
  constructor(
    /** Why the edit was refused, for a program to test. The message says it for a person. */
    readonly code: EditErrorCode,
    message: string,
    /** The operation, block or value that the edit was aimed at, if there is one. */
    readonly subject?: object,
  ) {
    super(message);
  }
}
