// Trying a pass of a real library and taking it back: under capture(), or on a copy that is then dropped.
// LIBRARY=pattern runs only the libraries whose names match, and ROUNDS=n sets how often each way is timed.
import { build } from 'esbuild';
import { gzipSync } from 'node:zlib';
import { capture, captureProgram, Context, revert, runPipeline, Tracker } from 'rewind-ir';
import { LIBRARIES } from '../support/libraries.js';
import { median, report, tiny } from '../support/measure.js';

const WARM_UPS = tiny ? 0 : 1;
const ROUNDS = tiny ? 1 : Number(process.env.ROUNDS ?? 11);
/** How many passes one run of a pipeline tries. */
const TRIALS = tiny ? 1 : 3;

/** Each way gets a tree of its own, and returns the work to time. The work of an alternative returns the tree it made. */
const OURS = {
  capture: ({ run, options }, tree) => {
    const context = new Context();
    const tracker = new Tracker(context);
    return () => tracker.transact(() => capture(context, tree, () => run(tree), options), { keepIf: () => false });
  },
  'in a pipeline': ({ run, options }, tree) => {
    const program = captureProgram(new Context(), tree, options);
    const trials = Array.from({ length: TRIALS }, () => revert({ name: 'pass', run }));
    return () => {
      const [failure] = runPipeline(program, trials).failures;
      if (failure) throw failure.error;
    };
  },
};
const ALTERNATIVES = {
  clone: ({ copy, run, runOnCopy }, tree) => (runOnCopy ? () => runOnCopy(tree) : () => after(run, copy(tree))),
  'parse again': ({ parse, text, run }) => {
    return () => after(run, parse(text));
  },
};

/**
 * Lower bounds: the pass on a new tree, between two readings of each object. They are given the list of objects, and
 * store, compare and revert nothing. The second would run getters, and miss symbols and hidden properties.
 */
const READINGS = {
  'exact reading': (object) => {
    const symbols = Object.getOwnPropertySymbols(object);
    for (const key of Object.getOwnPropertyNames(object)) Object.getOwnPropertyDescriptor(object, key);
    for (const key of symbols) Object.getOwnPropertyDescriptor(object, key);
    return Object.isExtensible(object) && Object.getPrototypeOf(object);
  },
  'loose reading': Object.values,
};

function timeReading(read, { parse, text, run, options: { ignoreKeys = [] } }) {
  const tree = parse(text);
  const objects = new Set([tree]);
  for (const object of objects) {
    for (const [key, value] of Object.entries(object)) {
      if (typeof value === 'object' && value !== null && !ignoreKeys.includes(key)) objects.add(value);
    }
  }
  return timeOnce(() => {
    for (const object of objects) read(object);
    run(tree);
    for (const object of objects) read(object);
  });
}

function after(run, tree) {
  run(tree);
  return tree;
}

/** Processor time in milliseconds, which other programs disturb less than they do the clock. */
function timeOnce(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function measure(name, library) {
  const { parse, print, run, text } = library;
  const original = print(parse(text));
  const expected = print(after(run, parse(text)));
  const ways = Object.entries({ ...OURS, ...ALTERNATIVES }).map(([way, prepare]) => {
    const tree = parse(text);
    return { way, tree, work: prepare(library, tree), times: [] };
  });
  const bounds = Object.entries(READINGS).map(([reading, read]) => ({ reading, read, times: [] }));
  for (let round = 0; round < WARM_UPS + ROUNDS; round++) {
    for (const { read, times } of bounds) times.push(timeReading(read, library));
    for (const { work, times } of ways) times.push(timeOnce(work));
  }

  const row = { library: name, KB: Math.round(text.length / 1000) };
  const correct = [];
  for (const { way, tree, work, times } of ways) {
    const time = median(times.slice(WARM_UPS)) / (way === 'in a pipeline' ? TRIALS : 1);
    const isCorrect = print(tree) === original && (way in OURS || print(work()) === expected);
    if (!isCorrect && way in OURS) throw new Error(`the revert was not exact for ${name}`);
    if (isCorrect && way in ALTERNATIVES) correct.push(time);
    row[way] = isCorrect ? time : 'wrong output';
  }
  const fastest = Math.min(...correct);
  return {
    ...row,
    'capture over fastest': row.capture / fastest,
    'pipeline over fastest': row['in a pipeline'] / fastest,
    ...Object.fromEntries(
      bounds.map(({ reading, times }) => [`${reading} over fastest`, median(times.slice(WARM_UPS)) / fastest]),
    ),
  };
}

const pattern = new RegExp(process.env.LIBRARY ?? (tiny ? 'postcss' : ''));
const chosen = Object.entries(LIBRARIES).filter(([name]) => pattern.test(name));
const rows = chosen.map(([name, library]) => measure(name, library));
const ratios = Object.keys(rows[0]).filter((column) => column.endsWith('over fastest'));
const means = ratios.map((column) => {
  const product = rows.reduce((soFar, row) => soFar * row[column], 1);
  return [column, product ** (1 / rows.length)];
});
report('Trying one pass and taking it back: ms of processor time', [
  ...rows,
  { library: 'geometric mean', ...Object.fromEntries(means) },
]);

const { outputFiles } = await build({
  stdin: { contents: `export { capture, Context, track, Tracker } from 'rewind-ir';`, resolveDir: import.meta.dirname },
  bundle: true,
  minify: true,
  format: 'esm',
  write: false,
  logLevel: 'error',
});
const [{ contents }] = outputFiles;
report('A browser bundle of Context, Tracker, track and capture, with RxJS: KB', [
  { minified: contents.length / 1000, gzipped: gzipSync(contents).length / 1000 },
]);
