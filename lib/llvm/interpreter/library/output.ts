/* The calls that only print a known text. An optimiser turns one into another, as `printf` into `puts`. */
import type { Byte } from '../allocation.js';
import { checkReach, lengthOf } from '../copies.js';
import type { Datum } from '../values.js';
import { stringAt, type Caller } from './strings.js';

export interface Output {
  /** Which argument is the stream, unless it is the standard one. */
  readonly streamIndex?: number;
  readonly bytes: readonly Byte[];
}

const NEWLINE = 0x0a;

const LEAST_ARGUMENTS: Readonly<Record<string, number>> = {
  puts: 1,
  putchar: 1,
  printf: 1,
  fputs: 2,
  fputc: 2,
  putc: 2,
  fprintf: 2,
  fwrite: 4,
};

/** What a call prints. Undefined if it is of another function, or its format needs more than a string or a character. */
export function outputOf(caller: Caller, name: string, args: readonly Datum[]): Output | undefined {
  const { op, memory } = caller;
  const [first, second, third] = args;
  if (!Object.hasOwn(LEAST_ARGUMENTS, name) || args.length < LEAST_ARGUMENTS[name]) return undefined;
  switch (name) {
    case 'puts':
      return { bytes: [...stringAt(caller, first), NEWLINE] };
    case 'putchar':
      return { bytes: [characterOf(first)] };
    case 'fputs':
      return { streamIndex: 1, bytes: stringAt(caller, first) };
    case 'fputc':
    case 'putc':
      return { streamIndex: 1, bytes: [characterOf(first)] };
    case 'fwrite': {
      const size = lengthOf(op, second, memory) * lengthOf(op, third, memory) || 0;
      if (size > 0) checkReach(op, first, size, memory);
      return {
        streamIndex: 3,
        bytes: size > 0 ? memory.read(op, first, size, 1).map((cell) => memory.toByte(cell)) : [],
      };
    }
    case 'printf':
      return formatted(caller, args);
    case 'fprintf': {
      const output = formatted(caller, args.slice(1));
      return output && { ...output, streamIndex: 0 };
    }
    default:
      return undefined;
  }
}

function characterOf(value: Datum): Byte {
  return typeof value === 'bigint' ? Number(BigInt.asUintN(8, value)) : 'poison';
}

function formatted(caller: Caller, [format, argument]: readonly Datum[]): Output | undefined {
  const bytes = stringAt(caller, format);
  const text = String.fromCharCode(...bytes);
  if (!text.includes('%')) return { bytes };
  if (text === '%%') return { bytes: bytes.slice(1) };
  if (argument === undefined) return undefined;
  if (text === '%c') return { bytes: [characterOf(argument)] };
  return text === '%s' || text === '%s\n' ? { bytes: [...stringAt(caller, argument), ...bytes.slice(2)] } : undefined;
}
