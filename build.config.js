// Builds dist/: declarations with tsc, and code with esbuild. A few chunks load much faster than 150 modules.
import { build } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';

const { exports, bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const outputs = [
  ...Object.values(exports).flatMap((entry) => entry.default ?? []),
  ...Object.values(bin),
  'dist/cli/fuzz-worker.js',
];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: outputs.map((path) => path.replace('dist/', 'lib/').replace(/js$/, 'ts')),
  outdir: 'dist',
  outbase: 'lib',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'neutral',
  packages: 'external',
  external: ['node:*'],
  target: 'es2023',
});
const { status } = spawnSync(
  process.execPath,
  [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--emitDeclarationOnly'],
  { stdio: 'inherit' },
);
process.exitCode = status ?? 1;
