// Fuzzing one loaded module with reverts, against parsing it again for each case.
import * as fc from 'fast-check';
import { Tracker } from 'rewind-ir';
import { applyEdits, differenceBetween, edit, snapshotIr } from 'rewind-ir/fuzz';
import { asProgram, print } from 'rewind-ir/llvm';
import { median, report, tiny } from '../support/measure.js';
import { readModule } from '../support/workload.js';

const cases = await fc.sample(fc.noBias(fc.tuple(fc.nat(), fc.array(edit(), { minLength: 8, maxLength: 8 }))), {
  seed: 1,
  numRuns: tiny ? 4 : 9000,
});

function assertSame(before, after) {
  const difference = differenceBetween(before, after);
  if (difference !== undefined) throw new Error(difference);
}

/** Eight edits in one function and a revert; then its text, identities and use lists are checked. */
function runCase(units, snapshots, [pick, script]) {
  const unit = units[pick % units.length];
  if (!snapshots.has(unit)) snapshots.set(unit, snapshotIr(unit, print));
  Tracker.of(unit.context).transact(() => applyEdits(unit, script), { keepIf: () => false });
  assertSame(snapshots.get(unit), snapshotIr(unit, print));
}

function secondsOf(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

const module = readModule();
const [units, snapshots, whole] = [[...asProgram(module).units()], new Map(), snapshotIr(module, print)];
const [reverting, parsing] = [[], []];
// The two ways take turns, so that a slow spell of the machine hits both.
for (let first = 0; first < cases.length; first += 1000) {
  const batch = cases.slice(first, first + 1000);
  const few = batch.slice(0, 10);
  const withRevert = () => {
    for (const each of batch) runCase(units, snapshots, each);
    assertSame(whole, snapshotIr(module, print));
  };
  const withParsing = () => few.forEach((each) => runCase([...asProgram(readModule()).units()], new Map(), each));
  reverting.push(batch.length / secondsOf(withRevert));
  parsing.push(few.length / secondsOf(withParsing));
}
const [withRevert, withParsing] = [reverting, parsing].map(median);
report('Fuzzing: cases per second', [
  { 'with revert': withRevert, 'parsing again': withParsing, ratio: withRevert / withParsing },
]);
