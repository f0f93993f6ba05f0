// How much longer a job takes on ten times the input. GROWTH=pattern runs only the jobs whose names match.
import {
  capture,
  Context,
  InsertionPoint,
  JournalWriter,
  objectCodec,
  replayJournal,
  reuseExisting,
  runPipeline,
  runPipelineAsync,
  track,
  Tracker,
} from 'rewind-ir';
import * as llvm from 'rewind-ir/llvm';
import * as mlir from 'rewind-ir/mlir';
import * as tools from 'rewind-ir/tools';
import { has, report, tiny } from '../support/measure.js';
import * as shapes from '../support/shapes.js';

const FACTOR = 10;
const BOUND = 15;
const TINY_SIZE = 3;
/** A size is measured this often, unless that takes more than `PATIENCE` milliseconds. */
const ROUNDS = tiny ? 1 : 30;
const PATIENCE = 2000;

const LOOPS = 'loop-simplify,indvars,loop-deletion';
const TIDY = 'fixpoint(instsimplify,early-cse,simplifycfg,dce)';

// A job takes a size, prepares its input, and returns the work to time.

const passes =
  (pipeline, shape, dialect = llvm) =>
  (size) => {
    const program = dialect.asProgram(dialect.parse(shape(size)));
    return () => {
      const [failure] = runPipeline(program, pipeline).failures;
      if (failure) throw new Error(`${failure.pass} failed: ${failure.cause}`);
    };
  };

/** Only our own process is timed, and not the tool's. */
const step = (createStep, shape, dialect) => (size) => {
  const program = dialect.asProgram(dialect.parse(shape(size)));
  const pass = createStep();
  return async () => {
    const [failure] = (await runPipelineAsync(program, pass)).failures;
    if (failure) throw new Error(`${failure.pass} failed: ${failure.cause}`);
  };
};
const llvmStep = (shape) => step(() => tools.llvm('instcombine'), shape, llvm);
const mlirStep = (shape) => step(() => tools.mlir('func.func(canonicalize)'), shape, mlir);

const reading = (shape) => (size) => {
  const text = shape(size);
  return () => llvm.parse(text);
};

const roundTrip =
  (shape, dialect = llvm) =>
  (size) => {
    const text = shape(size);
    return () => {
      const module = dialect.parse(text);
      const [problem] = dialect.verify(module);
      if (problem) throw new Error(problem.message);
      dialect.print(module);
    };
  };

/** For each kind of container, how to fill one with keys, and how to remove the first of them. */
const CONTAINERS = {
  'a Set': [(keys) => new Set(keys), (set, key) => set.delete(key)],
  'a Map': [(keys) => new Map(keys.map((key) => [key, 0])), (map, key) => map.delete(key)],
  'an object': [(keys) => Object.fromEntries(keys.map((key) => [key, 0])), (object, key) => delete object[key]],
  'an array': [(keys) => [...keys], (array) => array.shift()],
};

const revertDrained =
  ([fill, remove]) =>
  (size) => {
    const context = new Context();
    const keys = Array.from({ length: size }, (_, index) => `key${index}`);
    const container = track(context, fill(keys));
    const checkpoint = Tracker.of(context).checkpoint();
    for (const key of keys) remove(container, key);
    return () => checkpoint.revert();
  };

const captureThinned =
  ([fill, remove]) =>
  (size) => {
    const context = new Context();
    const keys = Array.from({ length: size }, (_, index) => `key${index}`);
    const container = fill(keys);
    const removeEverySecond = () => {
      const doomed = keys.filter((_, index) => index % 2 === 0);
      if (Array.isArray(container)) container.splice(0, size, ...keys.filter((_, index) => index % 2 === 1));
      else for (const key of doomed) remove(container, key);
    };
    return () =>
      Tracker.of(context).transact(() => capture(context, container, removeEverySecond), { keepIf: () => false });
  };

function acceptAroundOpenCheckpoints(size) {
  const context = new Context();
  const tracker = Tracker.of(context);
  const state = track(context, { count: 0 });
  const outermost = tracker.checkpoint();
  for (let index = 0; index < size; index++) {
    tracker.checkpoint();
    state.count++;
  }
  return () => outermost.accept();
}

function buildWithReuse(size) {
  const module = llvm.parse('define void @f(i32 %n) { ret void }');
  const { entry, parameters } = llvm.LlvmFunction.of(llvm.findGlobal(module, 'f'));
  const builder = new llvm.LlvmBuilder(module.context, { folder: reuseExisting });
  const { constants, types } = builder;
  builder.setInsertionPoint(InsertionPoint.before(entry.last));
  return () => {
    for (let index = 0; index < size; index++)
      builder.binary('add', parameters[0], constants.integer(types.i32, index));
  };
}

function rewriteDebugUses(size) {
  const records = shapes.repeat(size, () => '#dbg_value(i8 %a, !0, !DIExpression(), !0)');
  const module = llvm.parse(`define void @f(i8 %a, i8 %b) { ${records}  ret void }  !0 = !{}`);
  const { entry, parameters } = llvm.LlvmFunction.allIn(module)[0];
  const updater = new llvm.SsaUpdater(parameters[0].type);
  updater.define(entry, parameters[1]);
  return () => updater.rewriteUses(parameters[0]);
}

/** Each gives a fresh root, its codec, and a way to make the edit of a step. */
const JOURNALLED = {
  objects() {
    const context = new Context();
    const root = track(context, { items: [] });
    return { context, root, codec: objectCodec(), edit: (index) => root.items.push({ index }) };
  },
  'LLVM IR'() {
    const root = llvm.parse('define i8 @f(i8 %a) { %x = add i8 %a, 1  ret i8 %x }');
    const [, add] = root.walk();
    return { context: root.context, root, codec: llvm.journalCodec, edit: () => add.clone().insertAfter(add) };
  },
};

/** History holds every step, and each third is undone and redone. */
function journalOf({ context, root, codec, edit }, size) {
  const tracker = Tracker.of(context, { historyLimit: Infinity });
  const lines = [];
  const writer = new JournalWriter(root, codec, (line) => lines.push(line));
  for (let index = 0; index < size; index++) {
    tracker.transact(() => edit(index));
    if (index % 3 === 0 && tracker.undo()) tracker.redo();
  }
  writer.close();
  return lines.join('');
}

const writeJournal = (open) => (size) => () => journalOf(open(), size);
const loadJournal = (open) => (size) => {
  const journal = journalOf(open(), size);
  const { root, codec } = open();
  return () => replayJournal(root, codec, journal);
};

const summingNest = (depth) => shapes.loopNest(depth, { sums: true });
const decidedSwitch = (count) => shapes.hugeSwitch(count, '1');
const idleSwitch = (count) => shapes.hugeSwitch(count, '%n', (k) => (k === 0 ? 0 : -1));
const safeInvokes = (count) => shapes.invokes(count, 'safe');
const wrappedInvokes = (count) => shapes.invokes(count, 'wrapper');

const JOBS = [
  ['indvars: loops in a row', 200, passes('indvars', shapes.loopsInARow)],
  ['loop passes: a nest', 50, passes(LOOPS, shapes.loopNest)],
  ['inline: calls in one caller', 1500, passes('inline(instsimplify,simplifycfg)', shapes.calls)],
  ['read: a table of different constants', 300_000, reading(shapes.table)],
  ...Object.entries(CONTAINERS).flatMap(([name, kind]) => [
    [`revert: ${name} drained from the front`, 1000, revertDrained(kind)],
    [`capture: ${name} that loses every second entry`, 1000, captureThinned(kind)],
  ]),
  ['accept: a checkpoint around open ones', 2000, acceptAroundOpenCheckpoints],
  ...Object.entries(JOURNALLED).flatMap(([name, open]) => [
    [`journal: write steps of ${name}`, 1000, writeJournal(open)],
    [`journal: load steps of ${name}`, 1000, loadJournal(open)],
  ]),

  ['loop passes: loops in a row', 200, passes(LOOPS, shapes.loopsInARow)],
  ['loop passes: a nest that sums', 50, passes(LOOPS, summingNest)],
  ['loop passes: loops that share an exit', 2000, passes(LOOPS, shapes.loopsWithOneExit)],
  ['loop passes: back edges of one loop', 1000, passes(LOOPS, shapes.backEdges)],
  ['mem2reg: allocas', 500, passes('mem2reg', shapes.allocas)],
  ['clean-up: branches in a row', 300, passes(TIDY, shapes.allocas)],
  ['clean-up: cases of a switch', 1000, passes(TIDY, shapes.hugeSwitch)],
  ['clean-up: cases of a switch on a constant', 1000, passes(TIDY, decidedSwitch)],
  ['clean-up: cases of a switch that do as its default', 1000, passes(TIDY, idleSwitch)],
  ['clean-up: a switch that decides another', 500, passes(TIDY, shapes.twoSwitches)],
  ['clean-up: invokes that share a handler', 500, passes(TIDY, safeInvokes)],
  ['clean-up: a chain of blocks', 1000, passes(TIDY, shapes.blockChain)],
  ['clean-up: stores in one block', 1000, passes(TIDY, shapes.stores)],
  ['globaldce: comdats', 1000, passes('globaldce', shapes.comdats)],
  ['inline: functions', 500, passes(`inline(${TIDY})`, shapes.comdats)],
  ['inline: invokes that share a handler', 600, passes(`inline(${TIDY})`, wrappedInvokes)],
  ['inline: a chain of functions that are called once', 200, passes(`inline(${TIDY})`, shapes.callChain)],
  ['build: operations on one value, with reuse', 10_000, buildWithReuse],
  ['SsaUpdater: debug uses of one value', 3000, rewriteDebugUses],
  ['MLIR clean-up: operations', 2000, passes('early-cse,dce', shapes.mlirOperations, mlir)],
  ['MLIR clean-up: arguments and results', 2000, passes('early-cse,dce', shapes.mlirWide, mlir)],
  ['read, verify, print: cases of a switch', 2000, roundTrip(shapes.hugeSwitch)],
  ['read, verify, print: a chain of blocks', 2000, roundTrip(shapes.blockChain)],
  ['read, verify, print: comdats', 2000, roundTrip(shapes.comdats)],
  ['read, verify, print: metadata nodes', 2000, roundTrip(shapes.metadata)],
  ['read, verify, print: MLIR operations', 2000, roundTrip(shapes.mlirOperations, mlir)],
  ['read, verify, print: MLIR arguments and results', 2000, roundTrip(shapes.mlirWide, mlir)],
];

if (has('opt-22', "Growth of LLVM's passes", 'llvm-22')) {
  JOBS.push(['llvm(...): unnamed globals', 300, llvmStep(shapes.unnamedGlobals)]);
  JOBS.push(['llvm(...): functions that share a table of them all', 300, llvmStep(shapes.sharedTable)]);
}
if (has('mlir-opt-22', "Growth of MLIR's passes", 'mlir-22-tools'))
  JOBS.push(['mlir(...): location aliases', 300, mlirStep(shapes.mlirLocations)]);

/** What a weak reference has seen is only let go once the event loop has turned. */
const nextTurn = () => new Promise(setImmediate);

/**
 * The mean processor time of a job in milliseconds, which other programs disturb less than they do the clock. A median
 * would leave out the garbage collections of small runs, but not those of large ones. No collection is forced, since that
 * throws away optimised code and so undoes the warm-up.
 */
async function measure(job, size) {
  const times = [];
  const deadline = performance.now() + PATIENCE;
  do {
    await nextTurn();
    const work = job(size);
    const start = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1000);
  } while (times.length < ROUNDS && performance.now() < deadline);
  return times.reduce((sum, time) => sum + time) / times.length;
}

const pattern = new RegExp(process.env.GROWTH ?? '');
const rows = [];
for (const [name, fullSize, job] of JOBS.filter(([each]) => pattern.test(each))) {
  const size = tiny ? TINY_SIZE : fullSize;
  // Cold code would slow the small run alone and flatter the ratio, so that comes last.
  await measure(job, size);
  const large = await measure(job, size * FACTOR);
  const small = await measure(job, size);
  const ratio = large / small;
  const verdict = ratio <= BOUND ? 'yes' : 'NO';
  rows.push({
    job: name,
    size,
    ms: small,
    'tenfold, ms': large,
    ratio,
    ...(!tiny && { [`within ${BOUND}`]: verdict }),
  });
}
report('Processor time for ten times the input', rows);
