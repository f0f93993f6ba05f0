// Links random C programs through `rewind-ir link`, for each native target in turn, and checks that each still prints the same.
import { Command } from 'commander';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { linkSmaller, TARGETS } from './link/targets.js';
import { projectPath, run } from './tune/commands.js';

/** Some of csmith's programs never end. */
const PATIENCE_MS = 1000;
/** There is no library for sums of 64 bits. */
const GENERATING = ['--max-funcs', '4', '--no-argc', '--no-longlong', '--no-math64', '--no-packed-struct'];

const command = new Command('node bench/link-csmith.js')
  .option('--from <seed>', "csmith's first seed", Number, 5000)
  .option('--count <number>', 'how many programs to compare', Number, 100)
  .option('--rounds <number>', 'for each search, besides the flags; the first ones try each move', '45')
  .parse();
const { from, count, rounds } = command.opts();

const cwd = mkdtempSync(join(tmpdir(), 'rewind-ir-csmith-'));
const targets = Object.entries(TARGETS).filter(([, { emulator }]) => emulator !== undefined);
const printed = ([emulator, ...options], name, timeout) =>
  run(emulator, [...options, name], { cwd, timeout, killSignal: 'SIGKILL' });

/** The link of a seed's program, and what that prints; undefined if it needs a routine that is missing, or takes too long. */
function generate(seed, { machine, linking, emulator }) {
  const [own, runtime] = [projectPath('bench/link'), projectPath('bench/link/runtime')];
  run('csmith', ['--seed', String(seed), ...GENERATING, '-o', 'random.c'], { cwd });
  const compile = [
    ...machine,
    '-Oz',
    '-c',
    '-w',
    '-nostdlibinc',
    `-I${own}`,
    `-I${runtime}/include`,
    '-idirafter',
    '/usr/include/csmith',
  ];
  run('clang-22', [...compile, '-ffreestanding', `${runtime}/runtime.c`], { cwd });
  run('clang-22', [...compile, '-flto', 'random.c'], { cwd });
  const link = [...machine, '-Oz', '-flto', '-fuse-ld=lld', '-nostdlib', ...linking, 'random.o', 'runtime.o'];
  try {
    run('clang-22', [...link, '-o', 'plain'], { cwd });
    return { link, expected: printed(emulator, 'plain', PATIENCE_MS) };
  } catch {
    return undefined;
  }
}

let compared = 0;
let smaller = 0;
for (let seed = from; compared < count; seed++) {
  const [name, target] = targets[compared % targets.length];
  const { link, expected } = generate(seed, target) ?? {};
  if (link === undefined) continue;
  compared++;
  try {
    const report = linkSmaller(
      ['--rounds', rounds, '--seed', String(seed), '--jobs', '1'],
      [...link, '-o', 'tuned'],
      cwd,
    );
    if (/^warning|left as it is/m.test(report)) throw new Error(report);
    if (/^stored: .* less than/m.test(report)) smaller++;
    if (printed(target.emulator, 'tuned', 10 * PATIENCE_MS) !== expected)
      throw new Error(`it prints something else\n${report}`);
  } catch (error) {
    console.log(`seed ${seed}, ${name}: ${error.message}`);
    process.exitCode = 1;
  }
  if (compared % 10 === 0 || compared === count) console.log(`${compared} programs compared, ${smaller} made smaller`);
}
rmSync(cwd, { recursive: true });
