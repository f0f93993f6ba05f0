import { createHash } from 'node:crypto';
import type { Cost } from '../pipeline/program.js';
import { ExternalCommand } from './external.js';
import { EXIT, Failure } from './failure.js';
import type { Input } from './input.js';

/** Longer output is not tried as a number. */
const MAX_ANSWER_BYTES = 4096;

/** The number that the command prints or, if it prints anything else, how many bytes that is. It is asked once for each state. */
export function commandCost(command: string, input: Input, timeoutSeconds: number): Cost<unknown> {
  const external = new ExternalCommand(command, input.extension, timeoutSeconds);
  const known = new Map<string, number>();
  const cost = async (subject: unknown): Promise<number> => {
    const text = input.extract(subject);
    const key = createHash('sha256').update(text).digest('base64');
    if (!known.has(key)) {
      const outcome = await external.runFirst(text);
      if (outcome.status !== 0) throw new Failure(EXIT.failed, `error: the cost command ${external.describe(outcome)}`);
      if (outcome.stdout.length === 0)
        throw new Failure(
          EXIT.badUsage,
          `error: the cost command '${command}' printed nothing: it must print a number, or its output`,
        );
      if (outcome.isTruncated)
        throw new Failure(EXIT.failed, `error: the cost command '${command}' printed too much to measure`);
      // As from wc, the number may be followed by the path.
      const answer =
        outcome.stdout.length < MAX_ANSWER_BYTES ? String(outcome.stdout).replace(outcome.path, '').trim() : '';
      const countsOutput = answer === '' || Number.isNaN(Number(answer));
      if (countsOutput) cost.unit = 'bytes';
      known.set(key, countsOutput ? outcome.stdout.length : Number(answer));
    }
    return known.get(key)!;
  };
  cost.unit = 'units of the cost command';
  return cost;
}
