// Checks the fuzzer's interpreter against lli-22, on generated programs.
// Usage: node bench/fuzz.js lli [--programs 2000] [--seed 1]
import { Command } from 'commander';
import * as fc from 'fast-check';
import { llvmModule } from '../../lib/fuzz/index.js';
import { compareWithLli } from '../../spec/support/against-lli.js';

const BATCH = 100;

const { programs, seed } = new Command()
  .option('--programs <count>', 'how many to generate', Number, 2000)
  .option('--seed <number>', 'which ones', Number, 1)
  .parse()
  .opts();

const texts = await fc.sample(llvmModule(), { seed, numRuns: programs });
const total = { runs: 0, values: 0, disagreements: 0 };
for (let first = 0; first < texts.length; first += BATCH) {
  const { runs, values, disagreements } = compareWithLli(texts.slice(first, first + BATCH));
  for (const each of disagreements) console.log(`${each}\n`);
  total.runs += runs;
  total.values += values;
  total.disagreements += disagreements.length;
}
console.log(
  `${programs} programs, ${total.runs} defined runs, ${total.values} values, ${total.disagreements} disagreements`,
);
process.exitCode = total.disagreements > 0 ? 1 : 0;
