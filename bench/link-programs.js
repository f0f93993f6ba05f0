// Links small firmware for five targets, plainly and through `rewind-ir link`, runs both, and compares. See docs/performance.md.
import { Command, Option } from 'commander';
import { markdownTable } from 'markdown-table';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { linkSmaller, TARGETS } from './link/targets.js';
import { projectPath, run } from './tune/commands.js';

const PROGRAMS = ['images', 'tables'];
const RUNTIME = projectPath('bench/link/runtime');
const WASM_RUNS = 300;

const command = new Command('node bench/link-programs.js')
  .argument('<folder>', 'where the programs are left; one that is there already is only measured')
  .option('--seconds <seconds>', 'for each link', '60')
  .addOption(new Option('--only <targets...>', 'the targets').choices(Object.keys(TARGETS)))
  .parse();
const { seconds, only = Object.keys(TARGETS) } = command.opts();
const root = resolve(command.args[0]);

/** A folder with the libraries' headers, and without those of this machine's C library. */
const headers = join(root, 'headers');
mkdirSync(headers, { recursive: true });
for (const name of ['stb', 'jsmn.h'])
  if (!existsSync(join(headers, name))) symlinkSync(`/usr/include/${name}`, join(headers, name));

const COMPILING = [
  '-w',
  '-ffunction-sections',
  '-fdata-sections',
  '-fomit-frame-pointer',
  `-I${RUNTIME}/include`,
  `-I${headers}`,
];
const NO_UNWINDING = ['-fno-unwind-tables', '-fno-asynchronous-unwind-tables'];

function sourcesOf(program) {
  const folder = projectPath(`bench/link/${program}`);
  return readdirSync(folder).flatMap((name) => (name.endsWith('.c') ? join(folder, name) : []));
}

function build({ machine, linking }, program, cwd) {
  const compile = [...machine, '-Oz', '-c', '-nostdlibinc', ...COMPILING, ...NO_UNWINDING];
  run('clang-22', [...compile, '-ffreestanding', `${RUNTIME}/runtime.c`], { cwd });
  run('clang-22', [...compile, '-flto', ...sourcesOf(program)], { cwd });
  const objects = readdirSync(cwd).filter((name) => name.endsWith('.o'));
  const link = [
    ...machine,
    '-Oz',
    '-ffunction-sections',
    '-fdata-sections',
    '-flto',
    '-fuse-ld=lld',
    '-nostdlib',
    ...linking,
    ...objects,
  ];
  run('clang-22', [...link, '-o', 'plain'], { cwd });
  console.error(linkSmaller(['--time', seconds, '--no-cache'], [...link, '-o', 'tuned'], cwd));
}

/** Undefined where GCC for Arm is not installed. */
function buildWithGcc(program, cwd) {
  const gcc = 'arm-none-eabi-gcc';
  if (spawnSync(gcc, ['--version']).error) return undefined;
  const common = ['-mcpu=cortex-m4', '-mthumb', '-Os', ...COMPILING, ...NO_UNWINDING];
  run(
    gcc,
    [
      ...common,
      '-c',
      '-ffreestanding',
      '-fno-tree-loop-distribute-patterns',
      `${RUNTIME}/runtime.c`,
      '-o',
      'runtime.gcc',
    ],
    { cwd },
  );
  run(
    gcc,
    [...common, '-flto', '-nostdlib', '-Wl,--gc-sections', ...sourcesOf(program), 'runtime.gcc', '-lgcc', '-o', 'gcc'],
    { cwd },
  );
  return join(cwd, 'gcc');
}

function bytesOf(path, isWasm) {
  if (isWasm) return statSync(path).size;
  const [code, data] = run('llvm-size-22', [path]).split('\n')[1].trim().split(/\s+/).map(Number);
  return code + data;
}

/** What a program prints, and how many instructions that takes. */
function emulate([emulator, ...options], path) {
  const script = `"$@" 2>&1 >"$0.out" | grep -c ^Trace`;
  const work = Number(run('sh', ['-c', script, path, emulator, ...options, '-singlestep', '-d', 'exec,nochain', path]));
  return { printed: readFileSync(`${path}.out`, 'latin1'), work };
}

/** What a module prints, and the least time that that takes. */
function runWasm(path) {
  const module = new WebAssembly.Module(readFileSync(path));
  let printed;
  let work = Infinity;
  for (let round = 0; round < WASM_RUNS; round++) {
    printed = '';
    const put = (at, length) => (printed += Buffer.from(exports.memory.buffer, at, length).toString('latin1'));
    const { exports } = new WebAssembly.Instance(module, { env: { put } });
    const start = performance.now();
    exports._start();
    work = Math.min(work, performance.now() - start);
  }
  return { printed, work };
}

function measure({ emulator }, path) {
  return { bytes: bytesOf(path, emulator === undefined), ...(emulator ? emulate(emulator, path) : runWasm(path)) };
}

const rows = [['target', 'program', 'baseline', 'its bytes', 'size', 'running time']];
for (const name of only) {
  for (const program of PROGRAMS) {
    const cwd = join(root, `${name}-${program}`);
    mkdirSync(cwd, { recursive: true });
    if (!existsSync(join(cwd, 'tuned'))) build(TARGETS[name], program, cwd);
    const ours = measure(TARGETS[name], join(cwd, 'tuned'));
    const baselines = {
      'Clang -Oz -flto': join(cwd, 'plain'),
      'GCC -Os -flto': name === 'm4' && buildWithGcc(program, cwd),
    };
    for (const [baseline, path] of Object.entries(baselines).filter(([, each]) => each)) {
      const theirs = measure(TARGETS[name], path);
      if (theirs.printed === '' || theirs.printed !== ours.printed) throw new Error(`${path} prints something else`);
      const ratios = [(ours.bytes / theirs.bytes).toFixed(3), (ours.work / theirs.work).toFixed(2)];
      rows.push([name, program, baseline, String(theirs.bytes), ...ratios]);
    }
  }
}
console.log(markdownTable(rows));
