import { build } from 'esbuild';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import { projectPath } from './tools.js';

const INSTRUMENTED = /lib.(core|objects|ir.(changes.)?[\w-]+\.ts$)/;
/** A loop that changes links can be cut short too. In the tracker, only calls can. */
const WITH_LOOPS = /lib.(ir|objects)\b/;

/** Puts a call of `faultPoint` at the start of each function's body and, if asked, of each loop's. */
function instrument(path) {
  const text = readFileSync(path, 'utf8');
  const insertions = [];
  const visit = (node) => {
    // Under `npm run mutate`, the switches that Stryker adds are no calls of ours.
    if (ts.isFunctionDeclaration(node) && node.name.text.startsWith('stry')) return;
    const isLoop = WITH_LOOPS.test(path) && ts.isIterationStatement(node, false);
    const body = isLoop ? node.statement : ts.isFunctionLike(node) ? node.body : undefined;
    const [open, close] = isLoop ? ['{ faultPoint(); ', '}'] : ['(faultPoint(), ', ')'];
    if (body && ts.isBlock(body)) insertions.push([body.getStart() + 1, 'faultPoint();']);
    else if (body) insertions.push([body.getStart(), open]);
    ts.forEachChild(node, visit);
    if (body && !ts.isBlock(body)) insertions.push([body.getEnd(), close]);
  };
  visit(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
  const pieces = insertions.map(([at, code], index) => text.slice(insertions[index - 1]?.[0] ?? 0, at) + code);
  return pieces.join('') + text.slice(insertions.at(-1)?.[0] ?? 0);
}

const fault = { countdown: Infinity, lasts: false, error: undefined, hasStruck: false };

function faultPoint() {
  if (fault.countdown-- > 0) return;
  fault.hasStruck = true;
  if (!fault.lasts) fault.countdown = Infinity;
  throw fault.error;
}

/** The two ways to fail: one throw, or a full stack, where every later call fails too until the work has ended. */
export const FAULTS = {
  'a single throw': { lasts: false, error: new Error('injected') },
  'a full stack': { lasts: true, error: new RangeError('Maximum call stack size exceeded') },
};

/** Runs `work` with a throw at its nth point, and says whether it got that far. */
export function withFault(kind, point, work) {
  Object.assign(fault, kind, { countdown: point, hasStruck: false });
  try {
    work();
  } catch (error) {
    if (!fault.hasStruck) throw error;
  } finally {
    fault.countdown = Infinity;
  }
  return fault.hasStruck;
}

let loaded;

/** A copy of the library in which each call in the core is a point where `withFault` can throw. */
export function loadWithFaultPoints() {
  loaded ??= (async () => {
    const folder = mkdtempSync(join(tmpdir(), 'rewind-ir-faults-'));
    const outfile = join(folder, 'library.mjs');
    const contents = `export * from './index.js'; export * as llvm from './llvm/index.js';
      export * from './fuzz/snapshot.js'; export { applyEdits } from './fuzz/edits.js';`;
    const setup = (plugin) =>
      plugin.onLoad({ filter: INSTRUMENTED }, ({ path }) => ({ contents: instrument(path), loader: 'ts' }));
    await build({
      stdin: { contents, resolveDir: projectPath('lib') },
      bundle: true,
      platform: 'node',
      format: 'esm',
      target: 'es2023',
      outfile,
      plugins: [{ name: 'faults', setup }],
    });
    globalThis.faultPoint = faultPoint;
    const library = await import(pathToFileURL(outfile).href);
    rmSync(folder, { recursive: true });
    return library;
  })();
  return loaded;
}
