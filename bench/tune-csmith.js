// Tunes random C programs, and checks that each still prints the same. See docs/testing.md.
import { Command } from 'commander';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileForSize, run, tune } from './tune/commands.js';

/** Some of csmith's programs never end. */
const PATIENCE_MS = 2000;

const command = new Command('node bench/tune-csmith.js')
  .option('--from <seed>', "csmith's first seed", Number, 1000)
  .option('--count <number>', 'how many programs to compare', Number, 300)
  .option('--rounds <number>', 'for each search; the first ones try each move once', '45')
  .option('--max-funcs <number>', 'for csmith', '4')
  .parse();
const { from, count, rounds, maxFuncs } = command.opts();

const folder = mkdtempSync(join(tmpdir(), 'rewind-ir-csmith-'));
const [source, input, output] = ['random.c', 'input.ll', 'output.ll'].map((name) => join(folder, name));
const printed = (ir, timeout) => run('lli-22', [], { input: ir, timeout, killSignal: 'SIGKILL' });
const optimised = (path, passes) => run('opt-22', ['-S', `-passes=${passes}`, path]);

/** What the program of a seed prints, or undefined if it takes too long. */
function generate(seed) {
  run('csmith', ['--seed', String(seed), '--max-funcs', maxFuncs, '-o', source], { cwd: folder });
  compileForSize(source, input, ['-I/usr/include/csmith']);
  try {
    return printed(optimised(input, 'verify'), PATIENCE_MS);
  } catch {
    return undefined;
  }
}

let compared = 0;
let changed = 0;
for (let seed = from; compared < count; seed++) {
  const expected = generate(seed);
  if (expected === undefined) continue;
  compared++;
  try {
    const report = tune(input, '--rounds', rounds, '--seed', String(seed), '--jobs', '1', '-o', output);
    if (/^warning/m.test(report)) throw new Error(report);
    if (/^code: .* less than/m.test(report)) changed++;
    // A promise that was wrongly kept shows only once LLVM relies on it.
    for (const passes of ['verify', 'default<O2>'])
      if (printed(optimised(output, passes), 10 * PATIENCE_MS) !== expected)
        throw new Error(`it differs after ${passes}`);
  } catch (error) {
    console.log(`seed ${seed}: ${error.message}`);
    process.exitCode = 1;
  }
  if (compared % 10 === 0 || compared === count) console.log(`${compared} programs compared, ${changed} made smaller`);
}
rmSync(folder, { recursive: true });
