// Runs each suite in a process of its own, so that none warms or litters another's heap, and prints their tables.
import { Command, Option } from 'commander';
import { markdownTable } from 'markdown-table';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { makeModule } from './support/sample.js';

const SUITES = readdirSync(new URL('suites', import.meta.url)).map((name) => name.replace('.js', ''));

const command = new Command('npm run bench --')
  .argument('[file]', 'LLVM IR to work on; without one, a module is made')
  .addOption(new Option('--only <suites...>', 'the suites to run').choices(SUITES))
  .option('--json', 'print JSON in place of tables')
  .option('--tiny', 'run everything once at a tiny size, to see that it works')
  .parse();
const { only = SUITES, json, tiny = false } = command.opts();

const scratch = mkdtempSync(join(tmpdir(), 'rewind-ir-bench-'));
const file = command.args[0] ? resolve(process.env.INIT_CWD ?? '.', command.args[0]) : join(scratch, 'sample.ll');
if (!command.args[0]) writeFileSync(file, makeModule(tiny ? 4 : 1000));
const machine = `${cpus().length} x ${cpus()[0].model}, Node.js ${process.versions.node}`;
const tables = [];

try {
  if (!json) console.log(`${command.args[0] ?? 'A generated module'}, on ${machine}`);
  for (const suite of only) {
    const child = fork(new URL(`suites/${suite}.js`, import.meta.url), [JSON.stringify({ file, scratch, tiny })], {
      execArgv: ['--expose-gc'],
    });
    child.on('message', (table) => {
      tables.push({ suite, ...table });
      if (!json) console.log(`\n${render(table)}`);
    });
    const [code] = await once(child, 'close');
    if (code !== 0) process.exitCode = 1;
  }
  if (json) console.log(JSON.stringify({ machine, tables }, null, 2));
} finally {
  rmSync(scratch, { recursive: true });
}

function render({ title, rows, skipped }) {
  if (skipped) return `${title}: skipped. ${skipped}`;
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value) =>
    typeof value === 'number'
      ? value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })
      : String(value ?? '');
  return `${title}\n\n${markdownTable([columns, ...rows.map((row) => columns.map((column) => cell(row[column])))])}`;
}
