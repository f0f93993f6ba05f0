// Runs generated cases through every shipped pass and every move of `tune`, each by itself, and judges every change.
// Usage: node bench/fuzz.js campaign [--runs 20000] [--seed 1] [--shard 1/2] [names...]
//
// A case is parsed twice. Each pass runs on one copy, is compared with the other, and is reverted, which must be exact.
// Passes meet the generated module in even cases, and in odd ones what mem2reg and a cleanup have made of it.
import { Command } from 'commander';
import * as fc from 'fast-check';
import { markdownTable } from 'markdown-table';
import { differenceBetween, llvmModule, snapshotIr } from '../../lib/fuzz/index.js';
import { Reference } from '../../lib/fuzz/refinement.js';
import { runPipeline, Tracker } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';
import { MOVES } from '../../lib/llvm/moves/index.js';
import { CLEAN, FULL, LOOPS } from '../../spec/support/pipelines.js';

const command = new Command()
  .argument('[names...]', 'the passes and moves to run (default: all)')
  .option('--runs <count>', 'how many cases, over all shards', Number, 20_000)
  .option('--seed <number>', 'which ones', Number, 1)
  .option('--shard <i/n>', 'run every nth case, from the ith', (text) => text.split('/').map(Number), [1, 1])
  .parse();
const { runs, seed, shard } = command.opts();

const shipped = asProgram(parse('')).passes.map(({ name }) => [
  name,
  name === 'inline' ? 'inline(instsimplify)' : name,
]);
const subjects = [
  ...shipped,
  ['loop passes', 'loop-simplify,indvars,loop-deletion'],
  ['all passes', `${FULL},${LOOPS}`],
  ...MOVES.map((move) => [move.name, move]),
]
  .filter(([name]) => command.args.length === 0 || command.args.includes(name))
  .map(([name, pipeline]) => ({ name, pipeline, changed: 0, judged: 0, failed: 0 }));

function check(subject, program, reference, options) {
  const { changed, failures } = runPipeline(program, subject.pipeline, options);
  if (failures.length > 0) throw new Error(failures[0].cause);
  if (!changed) return;
  subject.changed++;
  if (reference.judge(program.root).compared > 0) subject.judged++;
}

function runCase(index, generated) {
  const program = asProgram(parse(generated));
  if (index % 2 === 1) runPipeline(program, index % 4 === 1 ? 'mem2reg' : `${CLEAN},loop-simplify`);
  const before = snapshotIr(program.root, print);
  const reference = new Reference(parse(before.text));
  for (const subject of subjects) {
    const checkpoint = Tracker.of(program.context).checkpoint();
    try {
      check(subject, program, reference, { seed: index });
    } catch (error) {
      subject.failed++;
      console.log(
        `Case ${index}, ${subject.name}: ${error.message}\n\n${before.text}\nbecame\n\n${print(program.root)}`,
      );
    }
    checkpoint.revert();
  }
  const difference = differenceBetween(before, snapshotIr(program.root, print));
  if (difference !== undefined) throw new Error(`Case ${index}: a revert is not exact: ${difference}`);
}

let done = 0;
for (let index = shard[0] - 1; index < runs; index += shard[1]) {
  const [text] = await fc.sample(llvmModule(), { seed: Math.imul(index + 1, 0x9e3779b1) ^ seed, numRuns: 1 });
  runCase(index, text);
  done++;
  // Weak references let go only in the event loop.
  if (done % 100 === 0) await new Promise(setImmediate);
  if (done % 1000 === 0) console.error(`${done} cases`);
}
const columns = ['name', 'changed', 'judged', 'failed'];
console.log(markdownTable([columns, ...subjects.map((subject) => columns.map((column) => String(subject[column])))]));
console.log(`${done} cases with seed ${seed}, in ${Math.round(process.cpuUsage().user / 1e6)} s of CPU time`);
process.exitCode = subjects.some(({ failed }) => failed > 0) ? 1 : 0;
