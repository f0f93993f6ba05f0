import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectPath = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The output of a command that must succeed. */
export const run = (command, args, options = {}) =>
  execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe', ...options });

/** Debian's package duktape-dev puts it here. */
export const DUKTAPE = '/usr/share/duktape/duktape.c';

/** Writes a source file that holds the code of one of the stb libraries, and returns its path. */
export function stbSource(name, folder) {
  const source = join(folder, `${name}.c`);
  writeFileSync(
    source,
    `#define STBI_NO_SIMD\n#define ${name.toUpperCase()}_IMPLEMENTATION\n#include <stb/${name}.h>\n`,
  );
  return source;
}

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
