import type { Operation } from '../ir/operation.js';
import type * as Llvm from '../llvm/index.js';
import { decodeSource } from '../source/decode.js';
import { EXIT, Failure } from './failure.js';
import { readBytes } from './files.js';

export type DialectName = 'llvm' | 'mlir';

/** What the command needs of a dialect. */
export type DialectApi = Pick<typeof Llvm, 'parse' | 'print' | 'verify' | 'asProgram' | 'extract' | 'journalCodec'>;

export interface Input {
  readonly path: string;
  readonly dialect: DialectApi;
  /** `.ll` or `.mlir`, for files that hold IR like it. */
  readonly extension: string;
  readonly module: Operation;
}

const MAX_PROBLEMS_SHOWN = 10;

export function loadDialect(name: DialectName): Promise<DialectApi> {
  return name === 'llvm' ? import('../llvm/index.js') : import('../mlir/index.js');
}

/** By the file's extension or else by how its first line of code starts. */
export function dialectOf(path: string, text: string): DialectName {
  if (/\.(ll|mlir)$/i.test(path)) return /ll$/i.test(path) ? 'llvm' : 'mlir';
  const start = text.slice(0, 65536).trimStart();
  const isLlvm =
    /^(;|\/\*|[@$^]|(define|declare|target|source_filename|attributes|module\s+asm)\b|%("[^"]*"|\S+)\s*=\s*type\b|![^=]*=\s*(distinct|!\{|!DI))/.test(
      start,
    );
  return isLlvm || !/^(\/\/|["%#!]|\{-#|module\b|\w+\.\w)/.test(start) ? 'llvm' : 'mlir';
}

/** Reads and verifies a file. */
export async function readInput(path: string): Promise<Input> {
  const filename = path === '-' ? '<stdin>' : path;
  const text = decodeSource(await readBytes(path), filename);
  const name = dialectOf(path, text);
  const dialect = await loadDialect(name);
  const module = dialect.parse(text, { filename });
  if (dialect.verify(module).length > 0) throw new Failure(EXIT.badInput, locateProblems(dialect, text, filename));
  return { path, dialect, module, extension: name === 'llvm' ? '.ll' : '.mlir' };
}

/** Keeping every operation's place would slow each run, so an invalid file is read a second time. */
function locateProblems({ parse, verify }: DialectApi, text: string, filename: string): string {
  const blames = new Map<Operation | null, (reason: string) => Error>();
  const problems = verify(parse(text, { filename, onOperation: (op, blame) => blames.set(op, blame) }));
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ node, message }) => {
    const blame = blames.get(node.kind === 'block' ? (node.first ?? node.parent) : node);
    return blame?.(message).message ?? `${filename}:1:1: error: ${message}`;
  });
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  return lines.join('\n');
}
