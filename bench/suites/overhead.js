// What tracking costs in time and memory, and how that grows.
import { Tracker } from 'rewind-ir';
import { LlvmFunction, parse, print } from 'rewind-ir/llvm';
import { heapUsed, median, report, time, tiny } from '../support/measure.js';
import { editAndRevert, editsFor, readModule, sitesOf } from '../support/workload.js';

const module = readModule();
const tracker = new Tracker(module.context);
const sites = sitesOf(module);
const edits = editsFor(module.context);

const original = readModule();
const originalEdits = editsFor(original.context);

/** Untracked edits cannot be taken back, so both sides edit a fresh clone. */
function editOnce(name, isTracked) {
  const [targets, edit] = [sitesOf(original.clone()), originalEdits[name]];
  const own = isTracked ? new Tracker(original.context) : undefined;
  const checkpoint = own?.checkpoint();
  const start = performance.now();
  for (const op of targets) edit(op);
  const elapsed = performance.now() - start;
  checkpoint?.accept();
  own?.dispose();
  return (elapsed * 1e6) / targets.length;
}

function bytesPerChange(edit) {
  const before = heapUsed();
  const checkpoint = tracker.checkpoint();
  for (const op of sites) edit(op);
  const bytes = (heapUsed() - before) / checkpoint.changeCount;
  checkpoint.revert();
  return bytes;
}

report(
  'Tracking, over the same edits with no tracker. The bytes of a rewrite include its new instruction.',
  Object.entries(edits).map(([name, edit]) => {
    editAndRevert(tracker, sites, edit);
    const rounds = Array.from({ length: tiny ? 1 : 7 }, () => [editOnce(name, false), editOnce(name, true)]);
    const [untracked, tracked] = [0, 1].map((column) => median(rounds.map((round) => round[column])));
    return {
      edit: name,
      'untracked, ns': untracked,
      'tracked, ns': tracked,
      ratio: tracked / untracked,
      'bytes per change': median([0, 1, 2].map(() => bytesPerChange(edit))),
    };
  }),
);

const transactions = tiny ? 1000 : 1e6;
const heapBefore = heapUsed();
for (let count = 0; count < transactions; count++)
  tracker.transact(() => edits.rewrite(sites[count % sites.length]), { keepIf: () => false });
report('Heap growth', [{ 'reverted transactions': transactions, MB: (heapUsed() - heapBefore) / 1e6 }]);

const withRatio = (rows, column) => rows.map((row) => ({ ...row, ratio: row[column] / rows[0][column] }));

/** The module with bodies for only so many of its functions, from the first that has eight sites. */
function cutDown(fraction) {
  const copy = readModule();
  const functions = LlvmFunction.allIn(copy).filter((each) => each.entry !== null);
  const first = functions.find((each) => sitesOf(each.op).length >= 8) ?? functions[0];
  let room = [...copy.walk()].length * fraction - [...first.op.walk()].length;
  const spared = functions.filter((each) => each === first || (room -= [...each.op.walk()].length) >= 0);
  const text = print(copy).replace(/^define [^\n]*?(@[^(]+)\(.*\{\n[^]*?^\}/gm, (whole, name) =>
    spared.some((each) => `@${each.name}` === name.replaceAll('"', ''))
      ? whole
      : `${whole.slice(0, whole.indexOf('\n'))}\n  unreachable\n}`,
  );
  const smaller = parse(text);
  return {
    smaller,
    eight: sitesOf(LlvmFunction.allIn(smaller).find((each) => each.name === first.name).op).slice(0, 8),
  };
}

const bySize = [0.01, 0.1, 1].map((fraction) => {
  const { smaller, eight } = cutDown(fraction);
  const [own, { rewrite }] = [new Tracker(smaller.context), editsFor(smaller.context)];
  const repeated = Array(100).fill(eight).flat();
  heapUsed();
  return {
    operations: [...smaller.walk()].length,
    ns: time(() => editAndRevert(own, repeated, rewrite, eight.length)) / 100,
  };
});
report('The same eight rewrites and a revert, against the size of the module', withRatio(bySize, 'ns'));

const byCount = [100, 10, 1].map((divisor) => {
  const count = Math.ceil(sites.length / divisor);
  return {
    'edits a checkpoint': count,
    'ns per edit': time(() => editAndRevert(tracker, sites, edits.rewrite, count)) / sites.length,
  };
});
report('Rewrite and revert, against the number of changes', withRatio(byCount, 'ns per edit'));

const counts = [];
const bySubscribers = [1, 10, 100].map((subscribers) => {
  while (counts.length < subscribers) {
    const index = counts.push(0) - 1;
    module.context.changes$.subscribe(() => counts[index]++);
  }
  return { subscribers, 'ns per edit': time(() => editAndRevert(tracker, sites, edits.move)) / sites.length };
});
report(
  'Move and revert, against the number of subscribers beside the tracker',
  withRatio(bySubscribers, 'ns per edit'),
);
