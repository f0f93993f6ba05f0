import { oncePerText } from '../external/batch-runner.js';
import { ExternalCommand, type Outcome } from './external.js';
import { EXIT, Failure } from './failure.js';
import type { AnyProgram, Input } from './input.js';

/** Longer output is not tried as a number. */
const MAX_ANSWER_BYTES = 4096;
const OWN_UNIT = 'units of the cost command';

interface Measurement {
  readonly value: number;
  readonly unit: string;
}

type Costs = Pick<AnyProgram, 'cost' | 'costs' | 'jointCost' | 'rootCost'>;

/** Costs that ask the command once for each state. Only the command's answer tells what it counts. */
export function commandCosts(command: string, input: Input, timeoutSeconds: number): Costs {
  const external = new ExternalCommand(command, input.extension, timeoutSeconds);
  const measure = oncePerText((text) => measureWith(external, text));
  let latest: Measurement | undefined;
  async function jointCost(subjects: readonly unknown[]): Promise<number> {
    latest = await measure(input.extract(subjects));
    return latest.value;
  }
  const cost = (subject: unknown): Promise<number> => jointCost([subject]);
  Object.defineProperty(cost, 'unit', { get: () => latest?.unit ?? OWN_UNIT });
  return { cost, costs: undefined, jointCost, rootCost: cost };
}

/** The number that the command prints or, if it prints anything else, how many bytes that is. */
async function measureWith(external: ExternalCommand, text: string): Promise<Measurement> {
  const outcome = await external.run(text);
  external.checkStarted(outcome);
  if (outcome.status !== 0) throw new Failure(EXIT.failed, `error: the cost command ${external.describe(outcome)}`);
  const printed = `error: the cost command '${external.command}' printed`;
  if (outcome.stdout.length === 0)
    throw new Failure(EXIT.badUsage, `${printed} nothing: it must print a number, or its output`);
  if (outcome.isTruncated) throw new Failure(EXIT.failed, `${printed} too much to measure`);
  const value = numberIn(outcome);
  return value === undefined ? { value: outcome.stdout.length, unit: 'bytes' } : { value, unit: OWN_UNIT };
}

/** As from `wc`, the number may be followed by the path. */
function numberIn({ stdout, path }: Outcome): number | undefined {
  const answer = stdout.length < MAX_ANSWER_BYTES ? String(stdout).replace(path, '').trim() : '';
  return answer === '' || Number.isNaN(Number(answer)) ? undefined : Number(answer);
}
