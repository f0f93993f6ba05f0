/* The facts about a type that only its text holds. */
import type { ArrayType, LlvmType } from '../ir/types.js';
import { unescape } from './strings.js';

export function isNamedStruct(type: LlvmType): boolean {
  return type.kind === 'struct' && type.text[0] === '%';
}

/** The name in a spelling such as `%T` or `%"a b"`, or the number in one such as `%0`. */
export function structNameIn(spelling: string): string | number {
  const name = spelling.slice(1);
  return /^\d+$/.test(name) ? Number(name) : unescape(name.replaceAll('"', ''));
}

/** An array's `length` is rounded beyond 2^53, and this is not. */
export function exactLengthOf(type: ArrayType): bigint {
  return BigInt(/\d+/.exec(type.text)![0]);
}
