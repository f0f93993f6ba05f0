/** The first error that a listener threw during an edit. It waits here until the edit has finished. */
export class HeldError {
  isSet = false;
  error: unknown = undefined;

  /** Keeps the error, unless an earlier one is kept already. */
  keep(error: unknown): void {
    if (this.isSet) return;
    this.isSet = true;
    this.error = error;
  }

  clear(): void {
    this.isSet = false;
    this.error = undefined;
  }

  /** Throws the error that is kept, if there is one, and forgets it. */
  release(): void {
    if (!this.isSet) return;
    const { error } = this;
    this.clear();
    throw error;
  }
}

/** Whether the engine ran out of stack. Unlike other errors, that one goes away once the callers have returned. */
export function isStackOverflow(error: unknown): boolean {
  // The error may come from another realm, and Firefox has its own name for it.
  const { name, message } = Object(error) as Partial<Error>;
  return name === 'InternalError' || (name === 'RangeError' && String(message).includes('call stack'));
}
