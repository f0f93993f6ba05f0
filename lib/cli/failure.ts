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
