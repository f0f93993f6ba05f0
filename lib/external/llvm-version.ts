/* Which LLVM has written a module, and so will compile it. Compilers leave their names in `!llvm.ident`. */
import type { Operation } from '../ir/operation.js';
import { attributeOf } from '../llvm/ir/attributes.js';
import { itemsOf } from '../llvm/ir/tuples.js';

/** Apple numbers its Clang in its own way. */
const CLANG = /(?<!Apple )\b(?:clang|flang(?:-new)?) version (\d+)\./;
const RUSTC = /\brustc version 1\.(\d+)\./;
/** For each LLVM from 14 on, the first minor version of Rust that came with it. */
const FIRST_RUSTS = [60, 65, 70, 73, 78, 82, 87, 91, 95];
const LLVM_OF_FIRST_RUST = 14;

/** Whether a module says which compiler wrote it, be that one that we know or not. */
export function namesItsWriter(module: Operation): boolean {
  return writersOf(module).length > 0;
}

/** The major version; undefined if the module does not say. Of modules that have been linked, it is the newest. */
export function llvmVersionOf(module: Operation): number | undefined {
  const versions = writersOf(module).flatMap((writer) => versionIn(writer) ?? []);
  return versions.length === 0 ? undefined : Math.max(...versions);
}

function writersOf(module: Operation): string[] {
  return [attributeOf(module, '!llvm.ident') ?? []].flat().map((node) => String(itemsOf(node)[0] ?? ''));
}

function versionIn(writer: string): number | undefined {
  const clang = CLANG.exec(writer)?.[1];
  if (clang !== undefined) return Number(clang);
  const rust = Number(RUSTC.exec(writer)?.[1]);
  const index = FIRST_RUSTS.findLastIndex((first) => first <= rust);
  return index < 0 ? undefined : LLVM_OF_FIRST_RUST + index;
}
