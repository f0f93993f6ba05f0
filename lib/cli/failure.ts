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

/** Standard output carries only the result, so everything else goes through here. */
export function say(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}
