/* Standard output carries only the result, so all of this goes to standard error. */
import { basename, delimiter, dirname } from 'node:path';
import { stderr } from 'node:process';
import picocolors from 'picocolors';

const colors = picocolors.createColors(stderr.isTTY === true && !process.env.NO_COLOR);
const PROGRESS_INTERVAL_MS = 200;
const DEFAULT_COLUMNS = 80;
let lastProgress = performance.now();
let isProgressShown = false;

export function say(text: string): void {
  clearProgress();
  stderr.write(`${text}\n`);
}

export function sayDiff(diff: string): void {
  const paint: Record<string, ((line: string) => string) | undefined> = {
    '+': colors.green,
    '-': colors.red,
    '@': colors.cyan,
  };
  say(diff.replace(/^.+$/gm, (line) => paint[line[0]]?.(line) ?? line));
}

/** One line that is rewritten in place, on a terminal only. A spinner would need the event loop, which passes hold. */
export function showProgress(text: () => string): void {
  if (!stderr.isTTY || performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
  clearProgress();
  const line = text().replace(/\p{Cc}/gu, '?');
  const width = stderr.columns || DEFAULT_COLUMNS;
  stderr.write(colors.dim(line.slice(0, width - 1)));
  lastProgress = performance.now();
  isProgressShown = true;
}

export function clearProgress(): void {
  if (!isProgressShown) return;
  stderr.cursorTo(0);
  stderr.clearLine(0);
  isProgressShown = false;
}

export function count(number: number, noun: string): string {
  // The first use of a locale takes many milliseconds, and a small number needs none.
  return `${number < 1000 ? number : number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

/** This program with these arguments, for a POSIX shell. */
export function commandLine(...words: readonly string[]): string {
  const [, program] = process.argv;
  const folder = dirname(program);
  // A package manager puts a project's own folder on the path only while it runs a command.
  const isOnPath = basename(folder) !== '.bin' && process.env.PATH?.split(delimiter).includes(folder);
  return [isOnPath ? basename(program) : program, ...words]
    .map((word) => (/^[-\w./,=:]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}
