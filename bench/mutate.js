// Plants a seeded sample of faults with Stryker, and says how many of them the specs notice. See docs/testing.md.
import { Stryker } from '@stryker-mutator/core';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { setPriority } from 'node:os';
import { fileURLToPath } from 'node:url';
import { AREAS, filesIn } from './mutate/areas.js';
import { drawSample, listMutants, placeOf, rangeOf } from './mutate/sample.js';
import { report } from './mutate/score.js';

const LOW_PRIORITY = 10;

function positiveInteger(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a positive integer.');
  return Number(text);
}

const command = new Command('npm run mutate --')
  .addArgument(new Argument('<area>', 'the code to plant faults in').choices(Object.keys(AREAS)))
  .option('--seed <n>', 'which sample to draw', positiveInteger, 1)
  .option('--sample <n>', 'how many mutants to draw', positiveInteger, 250)
  .option('--concurrency <n>', 'how many workers to run', positiveInteger, 1)
  .option('--only <texts...>', 'draw only mutants whose place, such as lib/ir/use.ts:40:3, contains one of these')
  .option('--skip <texts...>', 'leave out the specs whose file or title contains one of these')
  .parse();
const { seed, sample: size, concurrency, only = [''], skip = [] } = command.opts();
const area = AREAS[command.args[0]];

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
try {
  setPriority(LOW_PRIORITY);
} catch {
  // The priority is lower already.
}

const everyMutant = await listMutants(filesIn(area.sources, '.ts'));
const mutants = everyMutant.filter((mutant) => only.some((text) => mutant.where.includes(text)));
if (mutants.length === 0) command.error(`error: no mutant's place contains ${only.join(' or ')}`);
const sample = drawSample(mutants, seed, size);
console.log(`${sample.length} of ${mutants.length} mutants, with seed ${seed}`);

const skipped = [...skip, ...(area.skip ?? [])];
const results = await new Stryker({
  mutate: [...new Set(sample.map(rangeOf))],
  plugins: ['./bench/mutate/runner.js'],
  testRunner: 'specs',
  testRunnerNodeArgs: ['--import=tsx', '--expose-gc'],
  specs: { files: filesIn(area.specs, '.spec.ts'), skip: skipped, sample: sample.map((mutant) => mutant.place) },
  coverageAnalysis: 'perTest',
  concurrency,
  // A mutant that times out counts as killed, so a busy machine must not be enough to cause that.
  timeoutMS: 30_000,
  timeoutFactor: 4,
  dryRunTimeoutMinutes: 20,
  disableTypeChecks: false,
  ignorePatterns: ['/dist'],
  cleanTempDir: 'always',
  reporters: process.stdout.isTTY ? ['progress'] : [],
  logLevel: 'error',
}).runMutationTest();

// Stryker's results count lines and columns from 1, and its mutants from 0.
const fromZero = ({ line, column }) => ({ line: line - 1, column: column - 1 });
const resultsByPlace = new Map();
for (const result of results) {
  const location = { start: fromZero(result.location.start), end: fromZero(result.location.end) };
  resultsByPlace.set(placeOf({ ...result, location }), result);
}
const outcomes = sample.map((mutant) => ({ mutant, result: resultsByPlace.get(mutant.place) }));
process.exitCode = report(outcomes, area.threshold) ? 0 : 1;
