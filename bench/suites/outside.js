// Trying one of LLVM's passes on each function, against letting opt run it on all of them.
import { CLI, file, has, race, report } from '../support/measure.js';

const PASSES = 'gvn';

if (has('opt-22', "Trying LLVM's passes", 'llvm-22')) {
  const pipeline = `try(llvm(${PASSES}))`;
  const command = [
    process.execPath,
    CLI,
    'opt',
    file,
    '-p',
    pipeline,
    '--opt-path',
    'opt-22',
    '--strict',
    '-o',
    'out.ll',
  ];
  const [theirs, ...ours] = race([
    ['opt-22', '-S', `-passes=${PASSES}`, file, '-o', 'out.ll'],
    command,
    [...command, '--jobs', '1'],
  ]);
  report(
    `\`${pipeline}\` and \`opt-22 -S -passes=${PASSES}\`, as whole processes`,
    ours.map((seconds, index) => ({
      jobs: ['default', 1][index],
      'ours, s': seconds,
      'opt, s': theirs,
      ratio: seconds / theirs,
    })),
  );
}
