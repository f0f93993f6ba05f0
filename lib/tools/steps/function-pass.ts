/* A pass on functions that an outside tool works out, for many of them in each process. */
import { createHash } from 'node:crypto';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Operation } from '../../ir/operation.js';
import type { UnitPass } from '../../pipeline/pass.js';
import { ToolError } from '../run-tool.js';
import { Answers, UNCHANGED, type Answer } from './answers.js';

/** One way to run a tool on some functions. It throws a `ToolError` if the tool fails. */
export type RunBatch = (functions: readonly Operation[]) => Promise<BatchAnswers>;

/** It leaves out a function whose result the others in the batch may have swayed. A batch of one is always answered. */
export type BatchAnswers = ReadonlyMap<Operation, Answer>;

export interface Fingerprint {
  /** It is the same only if the tool will make the same of the function. */
  readonly digest: string;
  /** About the length of the function's text, as a measure of the work. */
  readonly size: number;
}

export function digestOf(text: string): string {
  return createHash('sha1').update(text).digest('base64');
}

export interface FunctionTool {
  readonly name: string;
  readonly jobs: number;
  fingerprintOf(fn: Operation): Fingerprint;
  readonly run: RunBatch;
  /**
   * After `run` has failed, gives another way if the fault is in what every batch of this module would share. It throws a
   * `ToolError` if no batch can succeed.
   */
  fallBack?(module: Operation): Promise<RunBatch | undefined>;
  /** Edits the function until it equals its counterpart in the tool's output. */
  adopt(fn: Operation, output: Operation): void;
}

/** Roughly the characters that each global of the module adds to every batch, in its cheapest form. */
const OVERHEAD_PER_GLOBAL = 25;

let passCount = 0;

interface Request {
  readonly fn: Operation;
  readonly key: string;
  readonly size: number;
}

export function functionPass(tool: FunctionTool): UnitPass<Operation, Operation> {
  const id = passCount++;

  function requestFor(fn: Operation): Request {
    const { digest, size } = tool.fingerprintOf(fn);
    return { fn, key: `${id} ${digest}`, size };
  }

  function adopt({ fn, key }: Request, answer: Answer): void {
    if (answer.kind === 'failed') throw answer.error;
    if (answer.kind === 'unchanged') return;
    let changeCount = 0;
    const counting = fn.context.watch(() => changeCount++);
    try {
      tool.adopt(fn, answer.output.module);
    } finally {
      counting.unsubscribe();
    }
    if (changeCount === 0) Answers.of(fn.context).set(key, UNCHANGED);
  }

  return {
    name: tool.name,
    async prefetch(units, { context }) {
      const answers = Answers.of(context);
      const open = units.map(requestFor).filter(({ key }) => answers.get(key) === undefined);
      if (open.length > 0) await new Errand(tool).answer(open);
    },
    run(fn, { context }) {
      const request = requestFor(fn);
      const known = Answers.of(context).get(request.key);
      if (known !== undefined) return adopt(request, known);
      return new Errand(tool).answer([request]).then((found) => adopt(request, found.get(fn)!));
    },
  };
}

/** Gets and remembers the answers for some functions, in as few processes as the failures among them allow. */
class Errand {
  private readonly limit: LimitFunction;
  private readonly found = new Map<Operation, Answer>();
  private fallback: Promise<RunBatch | undefined> | undefined;

  constructor(private readonly tool: FunctionTool) {
    this.limit = pLimit(tool.jobs);
  }

  async answer(requests: readonly Request[]): Promise<BatchAnswers> {
    const batches = divide(requests, batchCount(requests, this.tool.jobs));
    await Promise.all(batches.map((batch) => this.settle(batch, this.tool.run)));
    return this.found;
  }

  private async settle(batch: readonly Request[], run: RunBatch): Promise<void> {
    let answers;
    try {
      answers = await this.limit(() => run(batch.map(({ fn }) => fn)));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return this.recover(batch, run, error);
    }
    const open: Request[] = [];
    for (const request of batch) {
      const answer = answers.get(request.fn);
      if (answer === undefined) open.push(request);
      else this.record(request, answer);
    }
    if (open.length === batch.length) await this.settleHalves(open, run);
    else if (open.length > 0) await this.settle(open, run);
  }

  /** Halves a batch that has failed, until the failure is down to the functions that cause it. */
  private async recover(batch: readonly Request[], run: RunBatch, error: ToolError): Promise<void> {
    this.fallback ??= this.limit(() => this.tool.fallBack?.(batch[0].fn.parent!));
    let other;
    try {
      other = await this.fallback;
    } catch (hopeless) {
      if (!(hopeless instanceof ToolError)) throw hopeless;
      for (const request of batch) this.record(request, { kind: 'failed', error: hopeless });
      return;
    }
    if (other !== undefined && other !== run) await this.settle(batch, other);
    else if (batch.length > 1) await this.settleHalves(batch, run);
    else this.record(batch[0], { kind: 'failed', error });
  }

  private async settleHalves(batch: readonly Request[], run: RunBatch): Promise<void> {
    const middle = Math.ceil(batch.length / 2);
    await Promise.all([batch.slice(0, middle), batch.slice(middle)].map((half) => this.settle(half, run)));
  }

  private record({ fn, key }: Request, answer: Answer): void {
    this.found.set(fn, answer);
    Answers.of(fn.context).set(key, answer);
  }
}

/**
 * More batches share the tool's work, but we print and read the module's globals once for each, on one thread. The sum
 * of the two is least at the square root of their ratio.
 */
function batchCount(requests: readonly Request[], jobs: number): number {
  const globalCount = requests[0].fn.block?.operations.length ?? 1;
  return Math.min(jobs, Math.ceil(Math.sqrt(sizeOf(requests) / (globalCount * OVERHEAD_PER_GLOBAL))));
}

/** At most `count` runs of neighbours, of about the same size. */
function divide(requests: readonly Request[], count: number): Request[][] {
  const share = sizeOf(requests) / count;
  const batches = Array.from({ length: count }, (): Request[] => []);
  let start = 0;
  for (const request of requests) {
    const middle = start + request.size / 2;
    batches[Math.floor(middle / share)].push(request);
    start += request.size;
  }
  return batches.filter((batch) => batch.length > 0);
}

function sizeOf(requests: readonly Request[]): number {
  return requests.reduce((sum, { size }) => sum + size, 0);
}
