// Tunes real libraries, links each into a program, runs that on real files, and compares. See docs/performance.md.
import { Command, Option } from 'commander';
import { markdownTable } from 'markdown-table';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { compileForSize, DUKTAPE, projectPath, run, stbSource, tune } from './tune/commands.js';

const TIMED_RUNS = 7;
const own = (name) => projectPath(`bench/tune/${name}`);
const lockFile = projectPath('package-lock.json');

/** The first few files of some kinds that this system has. */
const filesLike = (...extensions) =>
  extensions.flatMap((extension) =>
    run('find', [...files, '-type', 'f', '-name', `*.${extension}`, '-size', '+4k'])
      .split('\n')
      .filter(Boolean)
      .sort()
      .slice(0, 12),
  );

const PROGRAMS = {
  stb_image: () => ({ source: stbSource('stb_image', folder), main: 'image.c', args: filesLike('png', 'jpg', 'gif') }),
  stb_truetype: () => ({
    source: stbSource('stb_truetype', folder),
    flags: ['-g'],
    main: 'font.c',
    args: filesLike('ttf').slice(0, 3),
  }),
  json: () => ({ source: own('pretty.cpp'), main: 'json.cpp', args: [lockFile], shares: true }),
  duktape: () => ({ source: DUKTAPE, main: 'script.c', args: [own('workload.es5'), lockFile] }),
};

const command = new Command('node bench/tune-programs.js')
  .argument('<folder>', 'where the files that it makes are left')
  .option('--seconds <seconds...>', 'a run of tune for each', ['120'])
  .option('--files <folders...>', 'where to look for images and fonts', ['/usr/share'])
  .addOption(new Option('--only <names...>', 'the libraries').choices(Object.keys(PROGRAMS)))
  .parse();
const { seconds, files, only = Object.keys(PROGRAMS) } = command.opts();
const folder = resolve(command.args[0]);
mkdirSync(folder, { recursive: true });

function sectionBytes(file, pattern) {
  const rows = [...run('llvm-size-22', ['-A', file]).matchAll(/^(\S+) +(\d+)/gm)];
  return rows.reduce((sum, [, name, bytes]) => sum + (pattern.test(name) ? Number(bytes) : 0), 0);
}

function build(ir, mains) {
  const object = `${ir}.o`;
  run('clang-22', ['-Oz', '-Xclang', '-disable-llvm-passes', '-c', ir, '-o', object]);
  const programs = mains.map((main, index) => {
    // The linker takes the first copy of an inline function, which is then the tuned one.
    run('clang++-22', [object, main, '-o', `${ir}.${index}`]);
    return `${ir}.${index}`;
  });
  return {
    code: sectionBytes(object, /^\.text/),
    data: sectionBytes(object, /^\.(rodata|data|gcc_except_table|eh_frame)/),
    linked: programs.map((program) => sectionBytes(program, /^\.(text|rodata|data|gcc_except_table|eh_frame)/)),
    programs,
  };
}

/** The least time of each program, with their runs interleaved. */
function timesOf(programs, args) {
  const times = programs.map(() => Infinity);
  for (let round = 0; round < TIMED_RUNS; round++) {
    for (const [index, program] of programs.entries()) {
      const start = performance.now();
      run(program, args);
      times[index] = Math.min(times[index], performance.now() - start);
    }
  }
  return times;
}

const ratio = (after, before) => (after / before).toFixed(3);
const rows = [['library', 'seconds', 'code', 'data', 'linked', 'running time']];
for (const name of only) {
  const { source, flags, main, args, shares } = PROGRAMS[name]();
  if (args.length === 0) throw new Error(`found no files for ${name} to work on`);
  const mains = (shares ? [[], ['-DSHARES_INLINE_FUNCTIONS']] : [[]]).map((defines, index) => {
    const object = join(folder, `${name}-main-${index}.o`);
    run('clang-22', ['-Oz', '-w', '-c', ...defines, own(main), '-o', object]);
    return object;
  });
  const input = join(folder, `${name}.ll`);
  compileForSize(source, input, flags);
  const before = build(input, mains);
  for (const time of seconds) {
    const output = join(folder, `${name}-${time}.ll`);
    console.error(`${name}, ${time} s\n${tune(input, '--time', time, '-o', output)}`);
    const after = build(output, mains);
    for (const [index, program] of after.programs.entries())
      if (run(program, args) !== run(before.programs[index], args)) throw new Error(`${program} prints something else`);
    const [timeBefore, timeAfter] = timesOf([before.programs[0], after.programs[0]], args);
    const linked = after.linked.map((bytes, index) => ratio(bytes, before.linked[index])).join(', shared ');
    const sizes = [ratio(after.code, before.code), ratio(after.data, before.data), linked];
    rows.push([name, time, ...sizes, ratio(timeAfter, timeBefore)]);
  }
}
console.log(markdownTable(rows));
