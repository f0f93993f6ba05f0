// Whole pipelines against opt, and speculating with a checkpoint against speculating on a clone.
import { runPipeline, Tracker } from 'rewind-ir';
import { asProgram, Call, inlineCall, whyNotInlinable } from 'rewind-ir/llvm';
import { CLI, file, has, race, report, tiny } from '../support/measure.js';
import { readModule } from '../support/workload.js';

const TIDY = 'fixpoint(instsimplify,early-cse,simplifycfg,dce)';
const CLEAN = `mem2reg,${TIDY}`;
const RACES = [
  ['CLEAN', CLEAN, 'function(mem2reg,instsimplify,early-cse,simplifycfg,dce)'],
  ['FULL', `${CLEAN},inline(${TIDY}),globaldce`, 'default<Oz>'],
];

if (has('opt-22', 'Pipelines against opt', 'llvm-22')) {
  const rows = RACES.map(([pipeline, passes, peer]) => {
    const commands = [
      [process.execPath, CLI, 'opt', file, '-p', passes, '--strict', '-o', 'out.ll'],
      ['opt-22', '-S', `-passes=${peer}`, file, '-o', 'out.ll'],
    ];
    const [ours, theirs] = race(commands, 3);
    return { pipeline, 'ours, s': ours, "opt's pipeline": peer, 'opt, s': theirs, ratio: ours / theirs };
  });
  report('Pipelines, as whole processes', rows);
}

const module = readModule();
const program = asProgram(module);
const tracker = new Tracker(module.context, { historyLimit: 0 });
runPipeline(program, CLEAN);
const calls = [...module.walk()].filter((op) => Call.of(op) && whyNotInlinable(op) === undefined);
const sites = calls.filter((_, index) => index % Math.ceil(calls.length / (tiny ? 2 : 300)) === 0);

/** With no tracker to lean on, a compiler copies the caller, edits the copy and throws that away. */
function onClone(call) {
  const position = [...call.parent.walk()].indexOf(call);
  const copy = call.parent.clone();
  copy.result.setName(undefined);
  copy.insertAfter(call.parent);
  inlineCall([...copy.walk()][position]);
  program.cost(copy);
  copy.erase();
}

const onCheckpoint = (call) =>
  tracker.transact(() => (inlineCall(call), program.cost(module)), { keepIf: () => false });

const [reverted, cloned] = [onCheckpoint, onClone, onCheckpoint, onClone]
  .map((speculate) => {
    const start = performance.now();
    sites.forEach(speculate);
    return (performance.now() - start) / sites.length;
  })
  .slice(2);
report(
  'Inlining one call, measuring, and going back: ms for each attempt, without the clean-up that both would share',
  [{ sites: sites.length, checkpoint: reverted, 'cloning the caller': cloned, ratio: cloned / reverted }],
);
