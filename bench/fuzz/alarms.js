// Runs passes that are taken to be right under `checked`, on real files. Each alarm is a bug, in the pass or in the check.
// Usage: node bench/fuzz.js alarms [--only names...] [--seed 1] FILES...
import { Command } from 'commander';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { checked, runPipelineAsync, Tracker } from '../../lib/index.js';
import { parse } from '../../lib/llvm/index.js';
import { parsePipeline } from '../../lib/pipeline/parse-pipeline.js';
import { llvm } from '../../lib/external/index.js';
import { Tuner } from '../../lib/tune/tuner.js';
import { CLEAN } from '../../spec/support/pipelines.js';

const command = new Command()
  .argument('<files...>', 'LLVM IR')
  .option('--only <names...>', 'CLEAN, O2, moves, or the names of single moves (default: all)')
  .option('--seed <number>', 'of the moves and of the inputs', Number, 1)
  .parse();
const { only, seed } = command.opts();

function subjectsFor({ program, moves }) {
  const all = [
    { name: 'CLEAN', pipeline: parsePipeline(CLEAN, program.passes) },
    { name: 'O2', pipeline: llvm('default<O2>', { path: 'opt-22' }) },
    ...moves.map(({ name, pipeline }) => ({ name, pipeline, group: 'moves' })),
  ];
  return all.filter(({ name, group }) => only === undefined || only.includes(name) || only.includes(group));
}

for (const file of command.args) {
  const tuner = new Tuner(parse(readFileSync(file, 'utf8')), {});
  const { program } = tuner;
  const total = { same: 0, different: 0, unknown: 0 };
  for (const { name, pipeline } of subjectsFor(tuner)) {
    const checkpoint = Tracker.of(program.context).checkpoint();
    const { failures, comparisons } = await runPipelineAsync(program, checked(pipeline), { seed });
    checkpoint.revert();
    for (const { unit, kind, cause } of failures)
      if (kind === 'wrong') console.log(`${basename(file)}, ${name} on ${unit ?? 'the module'}: ${cause}`);
    total.same += comparisons?.same ?? 0;
    total.different += comparisons?.different ?? 0;
    for (const count of comparisons?.unknown.values() ?? []) total.unknown += count;
  }
  console.log(`${basename(file)}: ${total.same} the same, ${total.different} alarms, ${total.unknown} not compared`);
  if (total.different > 0) process.exitCode = 1;
}
