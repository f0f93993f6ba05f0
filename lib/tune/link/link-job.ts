/* What Clang's driver does for a link command. It says so itself, when it is given `-###`. */
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { runProcess } from '../../external/run-process.js';

/** A link that cannot be improved. The message says what to change. */
export class Unimprovable extends Error {
  override readonly name = 'Unimprovable';
}

/** A program and its arguments. */
export type Job = readonly string[];

export interface LinkJob {
  /** What comes before the link, if the command also compiles. */
  readonly before: readonly Job[];
  readonly linker: string;
  /** Response files have been read in. */
  readonly args: readonly string[];
  /** What is done to the output afterwards, as by `wasm-opt`. */
  readonly after: readonly Job[];
  readonly output: string;
  readonly isWasm: boolean;
}

const LLD = /^(?:[\w.-]+-)?(ld\.lld|wasm-ld)(-[\d.]+)?(\.exe)?$/;
const NOT_LLD = 'the command does not run lld for ELF or WebAssembly: link with Clang and -fuse-ld=lld';
/** Quoted as GNU tools quote: by either kind of quotes, or by a backslash, which also works inside them. */
const WORD = /(?:[^\s"'\\]|\\[^]|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*')+/g;
const QUOTED = /\\([^])|"((?:[^"\\]|\\[^])*)"|'((?:[^'\\]|\\[^])*)'/g;
/** The driver prints each job on a line that starts with a space, and what it would put in a response file after that. */
const JOB = /^ (".*)(?:\n Arguments passed via response file:\n([^]*?)\n \(end of response file\))?/gm;

/** The files that the jobs pass on to each other are put into `folder`. */
export async function linkJobOf([driver, ...words]: Job, folder: string, timeoutSeconds: number): Promise<LinkJob> {
  const env = { ...process.env, TMPDIR: folder };
  let report = '';
  const onReport = (text: string): void => void (report += text);
  const { status } = await runProcess(driver, [...words, '-###'], { timeoutSeconds, env, onReport });
  const jobs = Array.from(report.matchAll(JOB), ([, line, responses]) => {
    const [program, ...args] = splitWords(line);
    return [program, ...(responses === undefined ? args : splitWords(responses))];
  });
  const at = jobs.findIndex(([program]) => LLD.test(basename(program)));
  if (status !== 0 || at < 0) throw new Unimprovable(NOT_LLD);
  const [linker, ...given] = jobs[at];
  const args = given.flatMap(expand);
  if (args.some((word) => ['-r', '--relocatable'].includes(word)))
    throw new Unimprovable('it makes an object and no program: wrap the last link of the build');
  const output = args[args.lastIndexOf('-o') + 1];
  const isWasm = basename(linker).includes('wasm-ld');
  return { before: jobs.slice(0, at), linker, args, after: jobs.slice(at + 1), output, isWasm };
}

function expand(word: string): string[] {
  return word.startsWith('@') ? splitWords(readFileSync(word.slice(1), 'utf8')).flatMap(expand) : [word];
}

function splitWords(text: string): string[] {
  const unquote = (_: string, escaped?: string, double?: string, single?: string): string =>
    escaped ?? (double ?? single)!.replace(/\\([^])/g, '$1');
  return (text.match(WORD) ?? []).map((word) => word.replace(QUOTED, unquote));
}

/** The text of a response file. */
export function joinWords(words: readonly string[]): string {
  return words.map((word) => `"${word.replace(/["\\]/g, '\\$&')}"\n`).join('');
}
