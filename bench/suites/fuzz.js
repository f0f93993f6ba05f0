// Fuzzing one loaded module with reverts, against parsing it again for each case.
import * as fc from 'fast-check';
import { Tracker } from 'rewind-ir';
import { applyEdits, differenceBetween, edit, snapshotIr } from 'rewind-ir/fuzz';
import { asProgram, print } from 'rewind-ir/llvm';
import { report, tiny } from '../support/measure.js';
import { readModule } from '../support/workload.js';

const cases = await fc.sample(fc.noBias(fc.tuple(fc.nat(), fc.array(edit(), { minLength: 8, maxLength: 8 }))), {
  seed: 1,
  numRuns: tiny ? 4 : 5000,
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

function perSecond(count, work) {
  const start = performance.now();
  work();
  return count / ((performance.now() - start) / 1000);
}

const withRevert = perSecond(cases.length, () => {
  const module = readModule();
  const [units, snapshots, whole] = [[...asProgram(module).units()], new Map(), snapshotIr(module, print)];
  cases.forEach((each, index) => {
    runCase(units, snapshots, each);
    if (index % 1000 === 999 || index === cases.length - 1) assertSame(whole, snapshotIr(module, print));
  });
});
const few = cases.slice(0, 40);
const withParsing = perSecond(few.length, () =>
  few.forEach((each) => runCase([...asProgram(readModule()).units()], new Map(), each)),
);
report('Fuzzing: cases per second', [
  { 'with revert': withRevert, 'parsing again': withParsing, ratio: withRevert / withParsing },
]);
