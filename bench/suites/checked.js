// How many planted mistakes `checked` takes back in real libraries, whether it raises false alarms, and what it costs.
import { readFileSync } from 'node:fs';
import { checked, runPipeline } from '../../dist/index.js';
import { asProgram, parse } from '../../dist/llvm/index.js';
import { tune } from '../../dist/tune/index.js';
import { libraries } from '../support/c-libraries.js';
import { CLI, execute, file, has, race, report, tiny } from '../support/measure.js';
import { planter } from '../support/mistakes.js';

const CLEAN = 'mem2reg,fixpoint(instsimplify,early-cse,simplifycfg,dce)';

const load = (path) => parse(readFileSync(path));
const opt = (pipeline) => [process.execPath, CLI, 'opt', file, '-p', pipeline, '--opt-path', 'opt-22', '-o', 'out.ll'];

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

report('One mistake in each function, under `checked`', libraries().map(plantIn));

if (has('opt-22', "Checking LLVM's passes", 'llvm-22')) {
  report('Passes that are right, under `checked`', [CLEAN, 'llvm(default<O2>)'].map(alarmsOf));
  const [plain, withCheck] = race([opt('llvm(gvn)'), opt('checked(llvm(gvn))')], 3);
  report('`checked(llvm(gvn))` and `llvm(gvn)`, as whole processes', [
    { 'checked, s': withCheck, 'plain, s': plain, ratio: withCheck / plain },
  ]);
}

if (has('llc-22', 'The check of `tune`', 'llvm-22')) {
  const [[library, path]] = libraries(['Duktape']);
  const start = performance.now();
  const { compared } = await tune(load(path), { seconds: tiny ? 1 : 60 });
  const seconds = (performance.now() - start) / 1000;
  report('The check of `tune`', [
    {
      library,
      seconds,
      'share of the check': compared.seconds / seconds,
      'functions compared': compared.functions.join(' of '),
      'places compared': compared.places.join(' of '),
    },
  ]);
}
