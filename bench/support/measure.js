import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Bench } from 'tinybench';

/** What run.js passes to a suite. */
export const { file, scratch, tiny } = JSON.parse(process.argv[2]);

export const SECONDS = tiny ? 0.005 : 1;
export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export const report = (title, rows) => process.send({ title, rows });

/** Says whether a program is installed. If it is not, reports what is skipped and how to get it. */
export function has(program, title, debianPackage) {
  const isInstalled = spawnSync(program, ['--version']).error === undefined;
  if (!isInstalled) process.send({ title, skipped: `It needs ${program}: apt-get install ${debianPackage}` });
  return isInstalled;
}

/** The median time of `work` in nanoseconds, after a warm-up. */
export function time(work, seconds = SECONDS) {
  const bench = new Bench({
    time: seconds * 1000,
    iterations: 5,
    warmupTime: seconds * 300,
    warmupIterations: 2,
    throws: true,
  });
  const [task] = bench.add('', work, { async: false }).runSync();
  return task.result.latency.p50 * 1e6;
}

/** `time` for each of several works. They take turns, so that a slow spell of the machine hits all alike. */
export function inTurns(works, rounds = tiny ? 1 : 5) {
  const turns = Array.from({ length: rounds }, () => works.map((work) => time(work, SECONDS / rounds)));
  return works.map((_, index) => median(turns.map((turn) => turn[index])));
}

export const median = (numbers) => numbers.toSorted((left, right) => left - right)[Math.floor(numbers.length / 2)];

export function heapUsed() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

export function execute(program, args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    cwd: scratch,
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error ?? stderr}`);
  return { stdout, stderr };
}

/** Median seconds of whole processes. They take turns, so that a slow spell of the machine hits all alike. */
export function race(commands, rounds = 5) {
  const times = commands.map(() => []);
  for (let round = 0; round < (tiny ? 1 : rounds); round++) {
    commands.forEach(([program, ...args], index) => {
      const start = performance.now();
      execute(program, args);
      times[index].push((performance.now() - start) / 1000);
    });
  }
  return times.map(median);
}
