// The size of what our passes make, over that of LLVM's passes of the same names.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { instructionCount } from 'rewind-ir';
import { parse } from 'rewind-ir/llvm';
import { CLI, execute, has, report, scratch, tiny } from '../support/measure.js';
import { stbSource } from '../tune/commands.js';

const TITLE = "Our output over `opt`'s, as geometric means";
/** The estimate `codeSize` was not fitted to these. */
const LIBRARIES = tiny ? ['stb_sprintf'] : ['stb_image_write', 'stb_image_resize', 'stb_sprintf', 'stb_vorbis'];
const TIDY = 'fixpoint(instsimplify,early-cse,simplifycfg,dce)';
const L = 'function(mem2reg,instsimplify,early-cse,simplifycfg,dce)';
const RACES = [
  ['CLEAN,globaldce', `mem2reg,${TIDY},globaldce`, `${L},globaldce`],
  ['FULL', `mem2reg,${TIDY},inline(${TIDY}),globaldce`, `${L},cgscc(inline),${L},globaldce`],
];

function compile(name) {
  const flags = ['-S', '-emit-llvm', '-w', '-Oz', '-Xclang', '-disable-llvm-passes'];
  execute('clang-22', [...flags, stbSource(name, scratch), '-o', `${name}.ll`]);
  return `${name}.ll`;
}

function sizeAfter(program, args) {
  execute(program, [...args, '-o', 'out.ll']);
  execute('llc-22', ['-O2', '-filetype=obj', 'out.ll', '-o', 'out.o']);
  const [, bytes] = /^\.text +(\d+)/m.exec(execute('llvm-size-22', ['-A', 'out.o']).stdout);
  return { instructions: instructionCount(parse(readFileSync(join(scratch, 'out.ll')))), bytes: Number(bytes) };
}

if (existsSync('/usr/include/stb') && has('clang-22', TITLE, 'clang-22') && has('opt-22', TITLE, 'llvm-22')) {
  const inputs = LIBRARIES.map(compile);
  const rows = RACES.map(([pipeline, passes, peer]) => {
    const pairs = inputs.map((input) => [
      sizeAfter(process.execPath, [CLI, 'opt', input, '-p', passes, '--strict']),
      sizeAfter('opt-22', ['-S', `-passes=${peer}`, input]),
    ]);
    const meanOf = (key) =>
      pairs.reduce((product, [ours, theirs]) => (product * ours[key]) / theirs[key], 1) ** (1 / pairs.length);
    return { pipeline, instructions: meanOf('instructions'), bytes: meanOf('bytes') };
  });
  report(TITLE, rows);
}
