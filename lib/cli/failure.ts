import { getSystemErrorMap } from 'node:util';

export const EXIT = { badInput: 1, badUsage: 2, failed: 3 } as const;

/** Ends the command with a message and an exit code, and no stack trace. */
export class Failure extends Error {
  constructor(
    readonly exitCode: number,
    message: string,
  ) {
    super(message);
  }
}

/** The errors of a command that goes on after one, to save what it can. */
export class Setbacks {
  private readonly errors: unknown[] = [];

  add(error: unknown): void {
    this.errors.push(error);
  }

  async survive(work: () => Promise<unknown>): Promise<void> {
    await work().catch((error: unknown) => this.add(error));
  }

  throwIfAny(): void {
    if (this.errors.length > 0) throw new AggregateError(this.errors);
  }
}

/** Runs a file operation, and turns the system's refusal into a message. */
export function onFile<T>(action: string, path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw explainRefusal(action, path, error);
  }
}

/** A `Failure` if the error is the system's, and otherwise the error itself. */
export function explainRefusal(action: string, path: string, error: unknown): unknown {
  const { errno, code } = error as NodeJS.ErrnoException;
  if (errno === undefined) return error;
  const cause = getSystemErrorMap().get(errno)?.[1] ?? code;
  return new Failure(EXIT.badInput, `error: cannot ${action} ${path}: ${cause}`);
}
