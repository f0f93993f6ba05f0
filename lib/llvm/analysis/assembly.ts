/* What can be told of assembly without an assembler. Each answer errs towards "it may". */
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { formOf } from '../ir/constants.js';
import { findGlobal } from '../ir/globals.js';
import { unescape } from '../syntax/strings.js';

/** A name that holds `${:uid}`, which is C's `%=`, is another in each copy. */
const UNIQUE_NAME = /[\w.$]*\$\{:uid\}[\w.$]*/g;
const OPERAND = /\$\{[^}]*\}/g;
/** A label that is only a number may be defined again. The colon of `%fs:0` or of `:lo12:x` follows no label. */
const LABEL = /(?:(?<![%:\w.$])[A-Za-z_.$][\w.$]*|")\s*:/;
const ASSIGNMENT = /(?:^|;)\s*[\w.$]+\s*=/m;
const DIRECTIVE = /(?<=(?:^|[;:])\s*)\.[A-Za-z_\d]\w*/gm;
/** These emit bytes in place, or say how the next instructions are written. */
const HARMLESS_DIRECTIVE =
  /^\.(byte|short|hword|word|long|quad|[248]byte|inst|insn|(p2|b)?align|(intel_|att_)?syntax|option|arch_extension|rept|endr|cfi_\w+)$/;

/** The instructions of a value that is inline assembly. */
function sourceOf(callee: Value): string | undefined {
  return formOf(callee) === 'asm' ? unescape(/"([^"]*)"/.exec(String(callee))![1]) : undefined;
}

/** Whether an instruction is assembly that may define a symbol, so that a second copy of it would not assemble. */
export function mayDefineSymbol(op: Operation): boolean {
  const callee = Call.of(op)?.callee;
  const source = callee && sourceOf(callee)?.replace(UNIQUE_NAME, '0').replace(OPERAND, '0');
  if (source === undefined) return false;
  const directives = source.match(DIRECTIVE) ?? [];
  return LABEL.test(source) || ASSIGNMENT.test(source) || !directives.every((each) => HARMLESS_DIRECTIVE.test(each));
}

/** The inline assembly of a function, with one text for each statement. */
export function inlineAssemblyOf(fn: Operation): string[] {
  const calls = operationsIn(blocksOf(fn)).flatMap((op) => Call.of(op) ?? []);
  return calls.flatMap(({ callee }) => sourceOf(callee) ?? []);
}

/** The lines of a module's own assembly, outside its functions. */
export function moduleAssemblyOf(module: Operation): readonly string[] {
  return attributeOf(module, 'assembly') ?? [];
}

/** The globals whose names are words of some assembly. Some targets put an underscore in front of each name. */
export function globalsNamedIn(assembly: readonly string[], module: Operation): Operation[] {
  const words = assembly.flatMap((text) => text.match(/[\w.][\w$.]*/g) ?? []);
  return words.flatMap((word) => findGlobal(module, word) ?? findGlobal(module, word.replace(/^_/, '')) ?? []);
}
