import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectPath = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const fixture = (name) => readFileSync(projectPath(`spec/fixtures/${name}`), 'utf8');
export const SHAPES = projectPath('docs/examples/shapes.ll');

export function run(command, args, options = {}) {
  // Node.js reads these certificates each time that it starts, which takes longer than most commands. Only npm needs them.
  const env = command === 'npm' ? process.env : { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  return spawnSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 28, env, ...options });
}

/** The standard output of a command that must succeed. */
export function output(command, args, options = {}) {
  const { status, stdout, stderr, error } = run(command, args, options);
  if (status !== 0)
    throw new Error(`${command} ${args.join(' ')} exited ${status}: ${error ?? ''}${stderr}${stdout.slice(-2000)}`);
  return stdout;
}

export const cli = (args, options = {}) => run(process.execPath, [projectPath('dist/cli/main.js'), ...args], options);

const installed = new Map();

/** A spec that needs outside programs: pending where one is missing, except in CI, where it then fails. */
export function itWith(tools, title, body) {
  const missing = [tools].flat().filter((tool) => {
    if (!installed.has(tool)) installed.set(tool, run(tool, ['--version'], { cwd: tmpdir() }).error === undefined);
    return !installed.get(tool);
  });
  if (missing.length === 0 || process.env.CI) it(title, body);
  else it(`${title} (needs ${missing.join(', ')})`);
}

/** The text as LLVM prints it after reading and verifying it. */
export function canonical(text, tool = 'opt-22') {
  const { status, stdout, stderr } = run(tool, ['-S'], { input: text });
  if (status !== 0 || /invalid debug info/.test(stderr)) throw new Error(`${tool} refuses it: ${stderr}`);
  return stdout.replace(/ *; preds = .*/g, '');
}

/** What a program prints, and its exit code. */
export function interpret(text) {
  const { status, stdout, stderr } = run('lli-22', [], { input: text, timeout: 20_000 });
  if (status === null || stderr !== '') throw new Error(`lli-22 failed: ${stderr}\n${text}`);
  return { status, stdout };
}

export const compile = (source, ...flags) =>
  output(
    'clang-22',
    ['-S', '-emit-llvm', '-w', '-Oz', '-Xclang', '-disable-llvm-passes', '-x', 'c', ...flags, '-', '-o', '-'],
    { input: source },
  );

/** A fresh folder for each spec of the calling `describe`. */
export function scratchFolder() {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'rewind-ir-spec-'))));
  afterEach(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name = '') => join(folder, name);
  const write = (name, content) => (writeFileSync(path(name), content), path(name));
  return { path, write, read: (name) => readFileSync(path(name), 'utf8') };
}

/** Lets weak references and finalisers go. */
export async function collectGarbage() {
  for (let round = 0; round < 3; round++) {
    await new Promise((resolve) => setTimeout(resolve, 0));
    globalThis.gc();
  }
}

export const canonicalMlir = (text) =>
  output('mlir-opt-22', ['--allow-unregistered-dialect', '--mlir-print-op-generic'], { input: text });

/** Ways in which people save a file. */
export const SAVED = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16 from PowerShell': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  tabs: (text) => text.replace(/"[^"]*"| /g, (piece) => (piece === ' ' ? '\t' : piece)),
  'no last newline': (text) => text.trimEnd(),
};

export const PLUGIN = projectPath('spec/fixtures/plugin.js');

/** Runs shell text in which `rewind-ir` is the built command. */
export const shell = (text, options = {}) =>
  run(
    'bash',
    ['-c', `rewind-ir() { "${process.execPath}" "${projectPath('dist/cli/main.js')}" "$@"; }\n${text}`],
    options,
  );
