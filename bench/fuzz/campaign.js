// Runs generated cases through every shipped pass and every move of `tune`, and judges every change.
// Usage: node bench/fuzz.js campaign [--runs 20000] [--seed 1] [--shard 1/2] [names...]
//
// Each pass runs on a case, is compared with what it was given, and is reverted, which must be exact.
// The moves run one after another in a random order, and are judged together; if that fails, they are judged one by one.
// Passes meet the generated module in even cases, and in odd ones what mem2reg and a cleanup have made of it.
import { Command } from 'commander';
import * as fc from 'fast-check';
import { markdownTable } from 'markdown-table';
import { differenceBetween, llvmModule, snapshotIr } from '../../lib/fuzz/index.js';
import { hash } from '../../lib/llvm/interpreter/noise.js';
import { assertSameMeaning, isJudged } from '../../lib/fuzz/pass-checks.js';
import { finishNow } from '../../lib/pipeline/work.js';
import { runPipeline, Tracker } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';
import { MOVES } from '../../lib/tune/moves/small-moves.js';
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
const rowsOf = (pairs) =>
  pairs
    .filter(([name]) => command.args.length === 0 || command.args.includes(name))
    .map(([name, pipeline]) => ({ name, pipeline, changed: 0, judged: 0, failed: 0 }));
const passes = rowsOf([
  ...shipped,
  ['loop passes', 'loop-simplify,indvars,loop-deletion'],
  ['all passes', `${FULL},${LOOPS}`],
]);
const moves = rowsOf(MOVES.map((move) => [move.name, move]));
const subjects = [...passes, ...moves];

/** Says whether the subject changed the program. */
function run({ pipeline }, program, index) {
  const { changed, failures } = runPipeline(program, pipeline, { seed: index });
  if (failures.length > 0) throw new Error(failures[0].cause);
  return changed;
}

/** Runs the subjects in turn, judges the result, and takes it all back. Returns what went wrong, if anything did. */
function check(group, program, index) {
  const checkpoint = Tracker.of(program.context).checkpoint();
  try {
    const active = group.filter((subject) => run(subject, program, index));
    const comparisons = finishNow(assertSameMeaning(program, checkpoint.changes));
    for (const subject of active) {
      subject.changed++;
      if (isJudged(comparisons)) subject.judged++;
    }
    return undefined;
  } catch (error) {
    return `${error.message}\n\n${print(program.root)}`;
  } finally {
    checkpoint.revert();
  }
}

function runCase(index, generated) {
  const program = asProgram(parse(generated));
  if (index % 2 === 1) runPipeline(program, index % 4 === 1 ? 'mem2reg' : `${CLEAN},loop-simplify`);
  const before = snapshotIr(program.root, print);
  const shuffled = moves.toSorted((a, b) => hash(index, a.name) - hash(index, b.name));
  for (const group of [...passes.map((each) => [each]), shuffled]) {
    const failure = check(group, program, index);
    if (failure === undefined) continue;
    // The search runs on copies of the rows, so that it adds nothing to their counts.
    const copiesUpTo = (at) => group.slice(0, at + 1).map((row) => ({ ...row }));
    const fails = (_, at) => check(copiesUpTo(at), program, index) !== undefined;
    const guilty = group.find(fails);
    guilty.failed++;
    console.log(`Case ${index}, ${guilty.name}: ${failure}\ncame from\n\n${before.text}`);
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
