import { askProcess } from './run-process.js';
import { findOnPath } from './toolchain.js';

/** A name of C++ or Rust, with the `@` that IR puts before it, and the underscore that Mach-O adds. */
const MANGLED = /^@?_?(_[ZR][\w$.]+)$/;
/** Rust's older names pass for those of C++. They end in a hash, and spell their punctuation in escapes. */
const RUST_HASH = /::h[0-9a-f]{16}(?= |$)/;
const RUST_ESCAPES: Readonly<Record<string, string>> = {
  SP: '@',
  BP: '*',
  RF: '&',
  LT: '<',
  GT: '>',
  LP: '(',
  RP: ')',
  C: ',',
};

/**
 * The readable form of each name of C++ or Rust, by `llvm-cxxfilt` or else `c++filt`. Any other name comes back as it
 * is, and so do all if neither tool is on the `PATH` or it fails. It suits the option `demangle` of `HistoryReport`.
 */
export function demangle(names: readonly string[]): string[] {
  const symbols = names.flatMap((name) => MANGLED.exec(name)?.[1] ?? []);
  const answers = symbols.length === 0 ? [] : askTool(symbols);
  const readable = new Map(symbols.map((symbol, index) => [symbol, answers[index] ?? symbol]));
  return names.map((name) => {
    const symbol = MANGLED.exec(name)?.[1];
    const answer = symbol && readable.get(symbol);
    return answer && answer !== symbol ? unescapeRust(answer) : name;
  });
}

function askTool(symbols: readonly string[]): string[] {
  const program = findOnPath('llvm-cxxfilt') ?? 'c++filt';
  const { status, stdout } = askProcess(program, ['--no-strip-underscore'], `${symbols.join('\n')}\n`);
  return status === 0 ? stdout.split(/\r?\n/) : [];
}

function unescapeRust(name: string): string {
  if (!RUST_HASH.test(name)) return name;
  return name
    .replace(RUST_HASH, '')
    .replace(/(?<=^|::)_(?=\$)/g, '')
    .replaceAll('..', '::')
    .replace(/\$(?:u([0-9a-f]{2,4})|([A-Z]{1,2}))\$/g, (escape, code?: string, letters?: string) =>
      code === undefined ? (RUST_ESCAPES[letters!] ?? escape) : String.fromCharCode(parseInt(code, 16)),
    );
}
