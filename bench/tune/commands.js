import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const projectPath = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The output of a command that must succeed. */
export const run = (command, args, options = {}) =>
  execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe', ...options });

/** Writes the IR that LLVM's own size pipeline makes of a source file. */
export function compileForSize(source, target, flags = []) {
  const emit = ['-S', '-emit-llvm', '-w', '-Oz', '-Xclang', '-disable-llvm-passes'];
  const input = run('clang-22', [...emit, ...flags, source, '-o', '-']);
  run('opt-22', ['-S', '-passes=default<Oz>', '-o', target], { input });
}

/** Runs `rewind-ir tune`, and returns what it reported. */
export function tune(...args) {
  const command = [projectPath('dist/cli/main.js'), 'tune', ...args];
  const { status, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  return stderr;
}
