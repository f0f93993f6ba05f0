import { randomInt } from 'node:crypto';
import { Piscina } from 'piscina';
import { EXIT, Failure } from './failure.js';
import { Cases, type Campaign, type Finding } from './fuzz-cases.js';
import { describePace, describeReach } from './fuzz-reach.js';
import { BEATS, CHANGED, DONE, JUDGED, STOP, type Batch, type BatchResult } from './fuzz-worker.js';
import { lackOfMemory } from './memory.js';
import { checkFolder, print, saveInNewFolder } from './output.js';
import type { PipelineFlags } from './plugins.js';
import { commandLine, say, showProgress } from './terminal.js';
import { repeatToolFlags, type ToolFlags } from './tool-flags.js';

interface FuzzFlags extends PipelineFlags, ToolFlags {
  readonly dialect?: Campaign['dialect'];
  readonly seed?: number;
  readonly runs?: number;
  readonly time?: number;
  readonly jobs: number;
  readonly shard?: readonly [index: number, count: number];
  readonly case?: number;
  readonly timeout: number;
  readonly output: string;
}

const DEFAULT_RUNS = 1000;
const TICK_MS = 100;
const TOOL_SHARE_OF_TIMEOUT = 0.8;
const BATCH_SIZE = 50;
const BATCHES_PER_FULL_CHECK = 20;

export async function fuzz(files: readonly string[], flags: FuzzFlags): Promise<void> {
  if (files.includes('-'))
    throw new Failure(EXIT.badUsage, 'error: fuzz reads its files once for each job, so it cannot take standard input');
  checkFolder(flags.output);
  const { passes, plugin, dialect, seed = randomInt(2 ** 31) } = flags;
  // Each worker runs one tool at a time. The tool's limit comes first, so that it ends before its worker is ended.
  const campaign = { ...flags, files, seed, jobs: 1, timeout: TOOL_SHARE_OF_TIMEOUT * flags.timeout };
  const runner = new CampaignRunner(campaign, await Cases.of(campaign), flags);
  const finding = await runner.run();
  if (finding === undefined) {
    print(`No failure with seed ${seed}: ${runner.pace()}.\n`);
    const [done, changed, judged] = [DONE, CHANGED, JUDGED].map((counter) => runner.total(counter));
    if (passes !== undefined)
      for (const line of describeReach({ done, changed, judged, obstacles: runner.obstacles })) say(line);
    return;
  }

  const options = [
    ...(passes === undefined ? [] : ['--passes', passes]),
    ...(plugin ?? []).flatMap((path) => ['--plugin', path]),
    ...repeatToolFlags({ ...flags, timeout: undefined }),
  ];
  if (dialect !== undefined) options.push('--dialect', dialect);
  const command = commandLine('fuzz', ...files, ...options, `--seed=${seed}`, '--case', String(finding.index));
  say(`Case ${finding.index} failed, after ${runner.pace()}.\n\n${finding.message}\n`);
  const folder = saveInNewFolder(flags.output, `seed-${seed}-case-${finding.index}`, () => ({
    [`input${finding.extension}`]: finding.text,
    ...(finding.edits === '' ? {} : { 'edits.txt': `${finding.edits}\n` }),
    'failure.txt': `${finding.message}\n\n${command}\n`,
  }));
  throw new Failure(EXIT.failed, `The case is saved in ${folder}. To repeat it:\n${command}`);
}

class CampaignRunner {
  /** How many cases went unjudged for each reason. */
  readonly obstacles = new Map<string, number>();
  private readonly startTime = performance.now();
  private readonly running = new Set<Int32Array>();
  private readonly finished = [0, 0, 0];
  private next: number;
  /** The failing case with the lowest number, which is the same for any number of jobs. */
  private first: Finding | undefined;

  constructor(
    private readonly campaign: Campaign,
    private readonly cases: Cases,
    private readonly flags: FuzzFlags,
  ) {
    this.next = flags.case ?? (flags.shard?.[0] ?? 1) - 1;
  }

  async run(): Promise<Finding | undefined> {
    const { jobs } = this.flags;
    const pool = new Piscina({
      filename: new URL('../cli/fuzz-worker.js', import.meta.url).href,
      minThreads: jobs,
      maxThreads: jobs,
      idleTimeout: Infinity,
    });
    const job = async (): Promise<void> => {
      for (let round = 1; ; round++) {
        const indices = this.take();
        if (indices.length === 0) return;
        const checksShared = round % BATCHES_PER_FULL_CHECK === 0 || this.next >= this.end;
        const finding = await this.runBatch(pool, { campaign: this.campaign, indices, checksShared });
        if (finding && finding.index < (this.first?.index ?? Infinity)) this.first = finding;
      }
    };
    try {
      await Promise.all(Array.from({ length: jobs }, job));
    } finally {
      await pool.destroy();
    }
    return this.first;
  }

  total(counter: number): number {
    return [...this.running].reduce((sum, status) => sum + Atomics.load(status, counter), this.finished[counter]);
  }

  pace(): string {
    return describePace(this.total(DONE), this.seconds);
  }

  private get seconds(): number {
    return (performance.now() - this.startTime) / 1000;
  }

  /** The number of the first case that is not to be run. */
  private get end(): number {
    const { case: only, runs, time } = this.flags;
    if (only !== undefined) return only + 1;
    return runs ?? (time === undefined ? DEFAULT_RUNS : Infinity);
  }

  private get isOutOfTime(): boolean {
    return this.seconds > (this.flags.time ?? Infinity);
  }

  private take(): number[] {
    const indices: number[] = [];
    if (this.first || this.isOutOfTime) return indices;
    for (; indices.length < BATCH_SIZE && this.next < this.end; this.next += this.flags.shard?.[1] ?? 1)
      indices.push(this.next);
    return indices;
  }

  /** A worker that shows no sign of life within the time limit is ended, and its case is reported as it was generated. */
  private async runBatch(pool: Piscina, work: Omit<Batch, 'status'>): Promise<Finding | undefined> {
    const { indices } = work;
    const status = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT * (STOP + 1)));
    const hang = new AbortController();
    // Ticks are counted, not time: a machine that was suspended must not be taken for a pass that hangs.
    let beats = 0;
    let silentTicks = 0;
    const watchdog = setInterval(() => {
      showProgress(() => this.pace());
      if (this.isOutOfTime) Atomics.store(status, STOP, 1);
      const isBetweenCases = beats === 0 || Atomics.load(status, DONE) === indices.length;
      const earlierBeats = beats;
      beats = Atomics.load(status, BEATS);
      silentTicks = beats !== earlierBeats || isBetweenCases ? 0 : silentTicks + 1;
      if (silentTicks * TICK_MS > this.flags.timeout * 1000) hang.abort();
    }, TICK_MS);
    this.running.add(status);
    try {
      const { finding, obstacles } = (await pool.run({ ...work, status }, { signal: hang.signal })) as BatchResult;
      for (const each of obstacles) this.obstacles.set(each, (this.obstacles.get(each) ?? 0) + 1);
      return finding;
    } catch (error) {
      if (Atomics.load(status, BEATS) === 0) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (code === 'ERR_WORKER_OUT_OF_MEMORY') throw lackOfMemory('a case is too large');
        throw new Failure(EXIT.badInput, `a worker could not start: ${message}`);
      }
      const index = indices[Math.min(Atomics.load(status, DONE), indices.length - 1)];
      const message = hang.signal.aborted
        ? `It hangs: there was no result after ${this.flags.timeout} s.`
        : `Its worker died: ${String(error)}`;
      return { index, message, ...(await this.cases.show(index)) };
    } finally {
      clearInterval(watchdog);
      this.running.delete(status);
      for (const counter of [DONE, CHANGED, JUDGED]) this.finished[counter] += Atomics.load(status, counter);
    }
  }
}
