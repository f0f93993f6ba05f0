// Measures how soon `rewind-ir fuzz` finds each planted bug, and how far it shrinks the case. It runs the command's own cases.
// Usage: node bench/fuzz.js planted [--seeds 10] [--runs 1000] [names...]
import { Command } from 'commander';
import { markdownTable } from 'markdown-table';
import { fileURLToPath } from 'node:url';
import { Cases } from '../../lib/cli/fuzz-cases.js';
import { instructionsIn } from '../../spec/support/pipelines.js';
import bugs from '../../spec/support/planted-bugs.js';

const command = new Command()
  .argument('[names...]', 'the bugs to look for (default: all)')
  .option('--seeds <count>', 'the seeds are 1 to this', Number, 10)
  .option('--runs <count>', 'how many cases a seed gets', Number, 1000)
  .option('--verbose', 'print each shrunk case')
  .parse();
const { seeds, runs, verbose } = command.opts();
// The launcher puts the plugin beside this script.
const plugin = [fileURLToPath(new URL('./planted-bugs.js', import.meta.url))];

async function firstFinding(passes, seed) {
  const cases = await Cases.of({ files: [], plugin, passes, seed });
  for (let index = 0; index < runs; index++) {
    const outcome = await cases.run(index, () => {});
    if (outcome.message !== undefined) return outcome;
  }
  return undefined;
}

const spread = (numbers) => {
  const sorted = numbers.toSorted((a, b) => a - b);
  return [sorted[sorted.length >> 1] ?? '', sorted.at(-1) ?? ''];
};

const rows = [['bug', 'seeds', 'cases, median', 'most', 'instructions, median', 'most']];
for (const { name } of bugs.filter((each) => command.args.length === 0 || command.args.includes(each.name))) {
  const found = [];
  for (let seed = 1; seed <= seeds; seed++) {
    const finding = await firstFinding(name, seed);
    // A pass that throws, or leaves invalid IR, has another bug than the planted one.
    if (finding?.message.includes('changed its meaning')) found.push(finding);
    else if (finding) console.error(`${name}, seed ${seed}: ${finding.message}`);
    if (finding && verbose) console.error(`${finding.message}\n${finding.text}`);
  }
  const cases = spread(found.map(({ index }) => index + 1));
  rows.push([name, `${found.length} of ${seeds}`, ...cases, ...spread(found.map(({ text }) => instructionsIn(text)))]);
  console.error(rows.at(-1).join(' '));
  if (found.length < 0.9 * seeds) process.exitCode = 1;
}
process.stdout.write(`${markdownTable(rows.map((row) => row.map(String)))}\n`);
