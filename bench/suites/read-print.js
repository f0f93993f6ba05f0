// Reading, verifying and printing as a whole process, against opt; and printing again after an edit.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LlvmFunction, print, printerFor } from 'rewind-ir/llvm';
import { CLI, execute, file, has, median, race, report, scratch, time, tiny } from '../support/measure.js';
import { readModule, sitesOf } from '../support/workload.js';

/** The module with nine more copies of each function. A copy cannot share its original's debug information. */
function writeTenfold() {
  const module = readModule();
  for (const { op, name } of LlvmFunction.allIn(module).filter((each) => each.entry !== null)) {
    for (let number = 1; number < 10; number++) {
      const copy = op.clone();
      copy.result.setName(`${name}.copy${number}`);
      for (const each of [copy, ...copy.walk()]) {
        if (each.traits.debug) each.erase();
        else each.setAttribute('!dbg', undefined);
      }
      copy.insertAfter(op);
    }
  }
  const path = join(scratch, 'tenfold.ll');
  writeFileSync(path, print(module));
  return path;
}

const hasOpt = has('opt-22', 'opt', 'llvm-22');
const hasTime = has('/usr/bin/time', 'Peak memory', 'time');
const peak = (command) =>
  hasTime
    ? Number(
        execute('/usr/bin/time', ['-f', '%M', ...command])
          .stderr.trim()
          .split('\n')
          .at(-1),
      ) / 1024
    : undefined;

const rows = [file, writeTenfold()].map((path, index) => {
  const commands = [
    [process.execPath, CLI, 'opt', path, '-o', 'out.ll'],
    ...(hasOpt ? [['opt-22', '-S', path, '-o', 'out.ll']] : []),
  ];
  const [ours, theirs] = race(commands, index === 0 ? 7 : 3);
  const [ourPeak, theirPeak] = commands.map(peak);
  return {
    'input, MB': statSync(path).size / 1e6,
    'ours, s': ours,
    'ours, MiB': ourPeak,
    ...(hasOpt && {
      'opt, s': theirs,
      'opt, MiB': theirPeak,
      'time ratio': ours / theirs,
      'memory ratio': theirPeak && ourPeak / theirPeak,
    }),
  };
});
rows[1]['time over the first'] = rows[1]['ours, s'] / rows[0]['ours, s'];
report('`rewind-ir opt FILE` and `opt-22 -S FILE`, on the module and on ten copies of its functions', rows);

const module = readModule();
const sites = sitesOf(module);
let editCount = 0;

/** An engine joins a long string only when it is first read, which is part of the cost. */
const ENDINGS = { 'print, and join the text': (text) => text.includes('\n'), 'print alone': () => {} };
const printAgain = printerFor(module);

/** Swaps the operands of one instruction. The stride is a prime, so that the edits go all over the module. */
function editAndPrint() {
  editCount++;
  const op = sites[(editCount * 7919) % sites.length];
  const [left, right] = op.operands;
  op.setOperand(0, right);
  op.setOperand(1, left);
  return printAgain();
}

function timeFirstPrint(finish) {
  const copy = readModule();
  const start = performance.now();
  finish(print(copy));
  return performance.now() - start;
}

const reprints = Object.entries(ENDINGS).map(([timed, finish]) => {
  const fresh = median(Array.from({ length: tiny ? 1 : 7 }, () => timeFirstPrint(finish)));
  const again = time(() => finish(editAndPrint())) / 1e6;
  return { timed, 'first print, ms': fresh, 'again, ms': again, 'times faster': fresh / again };
});
report('Printing again after an edit to one function', reprints);
