import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compileForSize, DUKTAPE, stbSource } from '../tune/commands.js';
import { file, has, scratch, tiny } from './measure.js';

/** The libraries at `-Oz`, by their names. Without them, it is the file that the suite was given. */
export function libraries(wanted = ['stb_image', 'stb_truetype', 'Duktape']) {
  const isInstalled = existsSync(DUKTAPE) && existsSync('/usr/include/stb');
  if (tiny || !isInstalled || !has('clang-22', 'Real libraries', 'clang-22')) return [['the file', file]];
  return wanted.map((name) => {
    const source = name === 'Duktape' ? DUKTAPE : stbSource(name, scratch);
    const path = join(scratch, `${name}.ll`);
    compileForSize(source, path);
    return [name, path];
  });
}
