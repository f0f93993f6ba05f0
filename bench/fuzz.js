// Runs one of the scripts in bench/fuzz/, which measure the fuzzer. Usage: node bench/fuzz.js alarms|campaign|lli|planted [--help]
// They use parts of lib/ that the package does not export. They are bundled first, since tsx makes closures slow.
import { buildSync } from 'esbuild';
import { mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const scripts = readdirSync(pathOf('fuzz')).map((name) => name.replace('.js', ''));
const [script] = process.argv.splice(2, 1);
if (!scripts.includes(script)) {
  console.error(`Name one of these scripts: ${scripts.join(', ')}`);
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), 'rewind-ir-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
symlinkSync(pathOf('../node_modules'), join(folder, 'node_modules'), 'junction');
writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
buildSync({
  entryPoints: { script: pathOf(`fuzz/${script}.js`), 'planted-bugs': pathOf('../spec/support/planted-bugs.ts') },
  outdir: folder,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
await import(pathToFileURL(join(folder, 'script.js')).href);
