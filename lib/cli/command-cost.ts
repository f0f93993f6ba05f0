import { BatchRunner, questionOf } from '../external/batch-runner.js';
import type { Cost } from '../pipeline/program.js';
import { ExternalCommand, type Outcome } from './external.js';
import { EXIT, Failure } from './failure.js';
import type { Input } from './input.js';

/** Longer output is not tried as a number. */
const MAX_ANSWER_BYTES = 4096;

/** The number that the command prints or, if it prints anything else, how many bytes that is. It is asked once for each state. */
export function commandCost(command: string, input: Input, timeoutSeconds: number): Cost<unknown> {
  const external = new ExternalCommand(command, input.extension, timeoutSeconds);

  async function measure(text: string): Promise<number> {
    const outcome = await external.runFirst(text);
    if (outcome.status !== 0) throw new Failure(EXIT.failed, `error: the cost command ${external.describe(outcome)}`);
    if (outcome.stdout.length === 0)
      throw new Failure(
        EXIT.badUsage,
        `error: the cost command '${command}' printed nothing: it must print a number, or its output`,
      );
    if (outcome.isTruncated)
      throw new Failure(EXIT.failed, `error: the cost command '${command}' printed too much to measure`);
    const number = numberIn(outcome);
    if (number === undefined) cost.unit = 'bytes';
    return number ?? outcome.stdout.length;
  }

  const runner = new BatchRunner<string, number>({
    jobs: 1,
    questionFor: (text) => ({ ...questionOf(text), isSolitary: true }),
    run: async ([text]) => new Map([[text, await measure(text)]]),
  });
  const cost = (subject: unknown): Promise<number> => runner.answer(input.extract(subject));
  cost.unit = 'units of the cost command';
  return cost;
}

/** As from `wc`, the number may be followed by the path. */
function numberIn({ stdout, path }: Outcome): number | undefined {
  const answer = stdout.length < MAX_ANSWER_BYTES ? String(stdout).replace(path, '').trim() : '';
  return answer === '' || Number.isNaN(Number(answer)) ? undefined : Number(answer);
}
