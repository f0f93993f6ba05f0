// Builds dist/: declarations with tsc, and code with esbuild. A few chunks load much faster than 150 modules.
import { build } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, resolve } from 'node:path';

const { exports, imports, bin, dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const outputs = [
  ...Object.values(exports).flatMap((entry) => entry.default ?? []),
  ...Object.values(bin),
  'dist/cli/fuzz-worker.js',
];

/**
 * Modules share a chunk if the same entry points reach them. Nobody imports these extra entry points. They keep the tracker
 * and `track` apart from the IR, and leave the main entry with no code of its own, so that a bundler can drop the rest.
 */
const SEAMS = [
  { in: 'lib/core/tracker/tracker.ts', out: 'chunks/tracker' },
  { in: 'lib/objects/index.ts', out: 'chunks/tracked' },
  { in: 'lib/index.ts', out: 'chunks/core' },
];
/** These have no CommonJS build to require, so ours holds a copy of what it uses. */
const ESM_ONLY = /^(@noble\/hashes|p-limit)\b/;

/** The files that an output loads, directly or not, and itself. */
function loadedBy(...paths) {
  const loaded = new Set(paths);
  for (const path of loaded) {
    for (const each of metafile.outputs[path].imports) if (!each.external) loaded.add(each.path);
  }
  return loaded;
}

/** Tells bundlers that they may drop any part of the main entry. A dialect registers itself when it loads, so it stays. */
function markSideEffects() {
  const pure = loadedBy('dist/index.js');
  const others = Object.keys(metafile.outputs).filter((path) => !pure.has(path));
  const sideEffects = others.map((path) => path.replace('dist/', './'));
  writeFileSync('dist/package.json', JSON.stringify({ type: 'module', sideEffects }));
}

/**
 * The same chunks as CommonJS, for loaders that cannot require a module, such as jest. Node.js and bundlers can, so the
 * conditions in package.json never give them this second copy of the classes.
 */
async function buildCommonJs() {
  const entries = Object.values(exports).flatMap((entry) => entry.default?.replace('./', '') ?? []);
  const keepImports = ({ path, kind, importer }) => {
    const isCopied = kind === 'entry-point' || ESM_ONLY.test(path) || !importer.startsWith(resolve('dist'));
    return isCopied ? undefined : { path, external: true };
  };
  const { metafile: copy } = await build({
    entryPoints: [...loadedBy(...entries)],
    outdir: 'dist/cjs',
    outbase: 'dist',
    bundle: true,
    format: 'cjs',
    platform: 'neutral',
    target: 'es2023',
    metafile: true,
    plugins: [{ name: 'keep-imports', setup: (plugin) => plugin.onResolve({ filter: /./ }, keepImports) }],
  });
  writeFileSync('dist/cjs/package.json', JSON.stringify({ type: 'commonjs' }));
  copyLicences(copy, 'dist/cjs');
}

/** Puts the licence of each package that a build has copied code from beside that code. */
function copyLicences({ inputs }, outdir) {
  const packageOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [];
  for (const folder of new Set(Object.keys(inputs).flatMap(packageOf))) {
    const licence = readdirSync(folder).find((name) => /^license$/i.test(name));
    copyFileSync(`${folder}/${licence}`, `${outdir}/LICENSE-${basename(folder)}`);
  }
}

/** The history page carries its viewer as text, with the licences of the libraries in it. */
async function buildViewer() {
  const { outputFiles } = await build({
    entryPoints: ['lib/report/viewer/main.tsx', 'lib/report/viewer/style.css'],
    outdir: 'dist',
    write: false,
    bundle: true,
    minify: true,
    target: 'es2023',
  });
  const textOf = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
  const licences = ['preact', 'diff'].map((name) => `/* ${name}: ${readFileSync(`node_modules/${name}/LICENSE`)}*/\n`);
  const viewer = { script: licences.join('') + textOf('.js'), style: textOf('.css') };
  mkdirSync(dirname(imports['#viewer']), { recursive: true });
  writeFileSync(imports['#viewer'], `export default ${JSON.stringify(viewer)};\n`);
}

rmSync('dist', { recursive: true, force: true });
await buildViewer();
const { metafile } = await build({
  entryPoints: [...outputs.map((path) => path.replace('dist/', 'lib/').replace(/js$/, 'ts')), ...SEAMS],
  metafile: true,
  outdir: 'dist',
  outbase: 'lib',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'neutral',
  // `@exodus/bytes` is not among these. We use three functions of it, and to load all its modules slows each start by a tenth.
  external: ['node:*', ...Object.keys({ ...dependencies, ...peerDependencies })],
  target: 'es2023',
});
copyLicences(metafile, 'dist');
markSideEffects();
await buildCommonJs();

const { status } = spawnSync(
  process.execPath,
  [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--emitDeclarationOnly'],
  { stdio: 'inherit' },
);
process.exitCode = status ?? 1;
for (const name of readdirSync('dist', { recursive: true })) {
  if (name.endsWith('.d.ts')) cpSync(`dist/${name}`, `dist/cjs/${name}`);
}
