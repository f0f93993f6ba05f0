// How busy `tune` and `link` keep two cores for two minutes, and how much of that is our own process.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { libraries } from '../support/c-libraries.js';
import { CLI, execute, has, median, report, tiny } from '../support/measure.js';
import { DUKTAPE, projectPath } from '../tune/commands.js';

const TITLE = 'The time of `tune` and `link`';
const SECONDS = tiny ? 1 : 120;
const SEEDS = tiny ? [1] : [1, 2, 3];
const JOBS = 2;

function runOnce(command, args, seed) {
  const timer = new URL('../support/processor-time.js', import.meta.url).href;
  const limits = ['--time', SECONDS, '--jobs', JOBS, '--seed', seed].map(String);
  const start = performance.now();
  const { stdout } = execute(process.execPath, ['--import', timer, CLI, command, ...limits, ...args]);
  const seconds = (performance.now() - start) / 1000;
  const { own, mainThread, tools } = JSON.parse(stdout);
  return {
    seconds,
    'cores busy': (own + tools) / (JOBS * seconds),
    'own share of that': own / (own + tools),
    "its main thread's share": mainThread / (own + tools),
  };
}

/** Each figure is the median over the seeds. */
function measure(command, input, args) {
  const runs = SEEDS.map((seed) => runOnce(command, args, seed));
  const medians = Object.keys(runs[0]).map((column) => [column, median(runs.map((run) => run[column]))]);
  return { command, input, ...Object.fromEntries(medians) };
}

function measureLink() {
  const flags = ['-Oz', '-flto', '-w', '-ffunction-sections', '-fdata-sections'];
  execute('clang-22', [...flags, `-I${dirname(DUKTAPE)}`, '-c', DUKTAPE, projectPath('bench/tune/script.c')]);
  const link = [...flags, '-fuse-ld=lld', '-Wl,--gc-sections', 'duktape.o', 'script.o', '-lm', '-o', 'script'];
  return measure('link', 'Duktape', ['--no-cache', '--', 'clang-22', ...link]);
}

if (existsSync('/proc/self/stat') && has('llc-22', TITLE, 'llvm-22')) {
  const [[library, path]] = libraries(['Duktape']);
  const rows = [measure('tune', library, [path, '-o', 'out.ll'])];
  if (library === 'Duktape' && has('ld.lld-22', TITLE, 'lld-22')) rows.push(measureLink());
  report(TITLE, rows);
}
