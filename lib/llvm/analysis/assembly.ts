/* What can be told of assembly without an assembler. Each answer errs towards "it may". */
import { cachedForContents } from '../../ir/analysis/cache.js';
import type { Operation } from '../../ir/operation.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { findGlobal, isDeclaration, linkageOf, membersOf } from '../ir/globals.js';
import { unescape } from '../syntax/strings.js';

/** A name that holds `${:uid}`, which is C's `%=`, is another in each copy. */
const UNIQUE_NAME = /[\w.$]*\$\{:uid\}[\w.$]*/g;
const OPERAND = /\$\{[^}]*\}/g;
/** A label that is only a number may be defined again. The colon of `%fs:0` or of `:lo12:x` follows no label. */
const LABEL = /(?:(?<![%:\w.$])[A-Za-z_.$][\w.$]*|")\s*:/;
const ASSIGNMENT = /(?:^|;)\s*[\w.$]+\s*=/m;
/** A name that is given a meaning, as a label, a symbol, a register or a macro. */
const DEFINITION =
  /(?<![%:\w.$])([A-Za-z_.][\w.$]*)\s*(?::|=|\.req\b)|\.(?:macro|set|equ|equiv|eqv|l?comm)\s+([\w.$]+)/g;
const WORD = /[\w.][\w$.]*/g;
const DIRECTIVE = /(?<=(?:^|[;:])\s*)\.[A-Za-z_\d]\w*/gm;
/** These emit bytes in place, or say how the next instructions are written. */
const HARMLESS_DIRECTIVE =
  /^\.(byte|short|hword|word|long|quad|[248]byte|inst|insn|(p2|b)?align|(intel_|att_)?syntax|option|arch_extension|rept|endr|cfi_\w+)$/;

/** The text of an instruction that is inline assembly. */
export function assemblyOf(op: Operation): string | undefined {
  const assembly = Call.of(op)?.assembly;
  return assembly && unescape(assembly.template);
}

/** Whether an instruction is assembly that may define a symbol, so that a second copy of it would not assemble. */
export function mayDefineSymbol(op: Operation): boolean {
  const source = assemblyOf(op)?.replace(UNIQUE_NAME, '0').replace(OPERAND, '0');
  if (source === undefined) return false;
  const directives = source.match(DIRECTIVE) ?? [];
  return LABEL.test(source) || ASSIGNMENT.test(source) || !directives.every((each) => HARMLESS_DIRECTIVE.test(each));
}

/** The inline assembly of a function, with one text for each statement. */
export function inlineAssemblyOf(fn: Operation): string[] {
  return operationsIn(blocksOf(fn)).flatMap((op) => assemblyOf(op) ?? []);
}

/** The lines of a module's own assembly, outside its functions. */
export function moduleAssemblyOf(module: Operation): readonly string[] {
  return attributeOf(module, 'assembly') ?? [];
}

/** The globals whose names are words of some assembly. A private one has a prefix there, and on some targets each has. */
export function globalsNamedIn(assembly: readonly string[], module: Operation): Operation[] {
  const words = assembly.flatMap((text) => text.match(WORD) ?? []);
  return words.flatMap(
    (word) => findGlobal(module, word) ?? findGlobal(module, word.replace(/^(_|\.L_?|L_)/, '')) ?? [],
  );
}

/** What some assembly of a module cannot be assembled without: local globals, and functions whose assembly defines a word. */
export function neededByAssembly(assembly: readonly string[], module: Operation): Operation[] {
  if (assembly.length === 0) return [];
  const words = new Set(assembly.flatMap((text) => text.match(WORD) ?? []));
  const definers = membersOf(module).filter((member) => namesDefinedBy(member).some((name) => words.has(name)));
  const mayAlias = assembly.some((text) => text.search(DEFINITION) >= 0);
  const isNeeded = (global: Operation): boolean =>
    linkageOf(global) === 'private' || (mayAlias && !isDeclaration(global));
  return [...definers, ...globalsNamedIn(assembly, module).filter(isNeeded)];
}

function namesDefinedBy(member: Operation): readonly string[] {
  const namesIn = (text: string): string[] =>
    Array.from(text.replace(UNIQUE_NAME, '0').matchAll(DEFINITION), ([, before, after]) => before ?? after);
  return cachedForContents(member, namesDefinedBy, () => inlineAssemblyOf(member).flatMap(namesIn));
}
