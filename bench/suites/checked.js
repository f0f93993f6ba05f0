// How many planted mistakes `checked` takes back in real libraries, whether it raises false alarms, and what it costs.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checked, runPipeline } from '../../dist/index.js';
import { asProgram, parse } from '../../dist/llvm/index.js';
import { tune } from '../../dist/tune/index.js';
import { CLI, execute, file, has, race, report, scratch, tiny } from '../support/measure.js';
import { planter } from '../support/mistakes.js';
import { compileForSize, DUKTAPE, stbSource } from '../tune/commands.js';

const CLEAN = 'mem2reg,fixpoint(instsimplify,early-cse,simplifycfg,dce)';
const TUNE_SECONDS = tiny ? 1 : 120;

const load = (path) => parse(readFileSync(path));
const opt = (pipeline) => [process.execPath, CLI, 'opt', file, '-p', pipeline, '--opt-path', 'opt-22', '-o', 'out.ll'];

/** The libraries at `-Oz`, by their names. Without them, it is the file that the suite was given. */
function libraries() {
  const isInstalled = existsSync(DUKTAPE) && existsSync('/usr/include/stb');
  if (tiny || !isInstalled || !has('clang-22', 'Real libraries', 'clang-22')) return [['the file', file]];
  const sources = [
    ...['stb_image', 'stb_truetype'].map((name) => [name, stbSource(name, scratch)]),
    ['Duktape', DUKTAPE],
  ];
  return sources.map(([name, source]) => {
    const path = join(scratch, `${name}.ll`);
    compileForSize(source, path);
    return [name, path];
  });
}

function plantIn([library, path]) {
  const program = asProgram(load(path));
  let planted = 0;
  const start = performance.now();
  const { failures } = runPipeline(program, checked(planter(() => planted++)));
  const found = failures.filter(({ kind }) => kind === 'wrong').length;
  return {
    library,
    planted,
    'taken back': found,
    share: found / planted,
    'ms each': (performance.now() - start) / planted,
  };
}

function alarmsOf(pipeline) {
  const [program, ...args] = opt(`checked(${pipeline})`);
  const counts = /checked: (\S+) changes? compared, (\d+) wrong, (\d+) not/.exec(
    execute(program, [...args, '--stats']).stderr,
  );
  return { pipeline, compared: counts?.[1] ?? 0, alarms: counts?.[2] ?? 0, 'not compared': counts?.[3] ?? 0 };
}

async function shareOfTune([library, path]) {
  const start = performance.now();
  const { compared } = await tune(load(path), { seconds: TUNE_SECONDS });
  const seconds = (performance.now() - start) / 1000;
  const [functions, places] = [compared.functions, compared.places].map(([part, whole]) => `${part} of ${whole}`);
  return {
    library,
    'whole, s': seconds,
    'check, s': compared.seconds,
    ratio: compared.seconds / seconds,
    functions,
    places,
  };
}

const inputs = libraries();
report('One mistake in each function, under `checked`', inputs.map(plantIn));

if (has('opt-22', "Checking LLVM's passes", 'llvm-22')) {
  report('Passes that are right, under `checked`', [CLEAN, 'llvm(default<O2>)'].map(alarmsOf));
  const [plain, withCheck] = race([opt('llvm(gvn)'), opt('checked(llvm(gvn))')], 3);
  report('`checked(llvm(gvn))` and `llvm(gvn)`, as whole processes', [
    { 'checked, s': withCheck, 'plain, s': plain, ratio: withCheck / plain },
  ]);
  report('The check that `tune` makes', [await shareOfTune(inputs.at(-1))]);
}
