/* A dialect of our own IR as one object, from which its programs are made. */
import { checkOptions } from '../../core/options.js';
import type { Cost, Program } from '../../pipeline/program.js';
import { instructionCount } from '../analysis/cost.js';
import type { DialectRules, Problem } from '../analysis/verifier.js';
import { verifyChanges } from '../analysis/verify-changes.js';
import type { Dialect } from '../dialect.js';
import type { JournalCodec } from '../journal/format.js';
import { Operation } from '../operation.js';
import type { PrintOptions } from '../text/annotator.js';
import type { ParseOptions } from '../text/parse-options.js';
import type { IrProgram, ProgramOptions } from './ir-program.js';
import type { IrReduction } from './ir-reductions.js';

/** All that is particular to a dialect. Tools ask this object, and never which dialect they have. */
export interface IrLanguage {
  /** What its operations point to. */
  readonly dialect: Dialect;
  parse(text: string, options?: ParseOptions): Operation;
  print(op: Operation, options?: PrintOptions): string;
  extract(units: readonly Operation[]): string;
  verify(op: Operation): Problem[];
  /** The rules behind `verify`, with which a pass's changes are checked alone. */
  readonly rules: DialectRules;
  readonly journalCodec: JournalCodec;
  /** Whether an operation of the dialect is a whole module. */
  isModule(op: Operation): boolean;
  units(module: Operation): Operation[];
  nameOf(unit: Operation): string;
  whySkipped?(unit: Operation): string | undefined;
  /** By default, `instructionCount`. */
  readonly cost?: Cost<Operation>;
  readonly passes: IrProgram['passes'];
  readonly reductions: readonly IrReduction[];
}

/** A module can only come from its dialect's entry point, so its language is here by the time that a tool asks. */
const languages = new Map<Dialect, IrLanguage>();

/** Makes the language known to the tools that are handed a bare module. */
export function defineLanguage(language: IrLanguage): IrLanguage {
  languages.set(language.dialect, language);
  return language;
}

/** Undefined for a dialect that a user has made. */
export function languageOf(op: Operation): IrLanguage | undefined {
  return languages.get(op.dialect);
}

export function irProgram(language: IrLanguage, module: Operation, options: ProgramOptions = {}): IrProgram {
  checkOptions('asProgram()', options, ['cost', 'passes']);
  const verify: IrProgram['verify'] = (_, changes) => verifyChanges(language.rules, module, changes);
  const cost = options.cost ?? language.cost ?? instructionCount;
  return {
    context: module.context,
    root: module,
    units: () => language.units(module),
    isLive: (unit) => module.contains(unit) && unit.regions.some((region) => region.first !== null),
    nameOf: language.nameOf,
    whySkipped: language.whySkipped ?? (() => undefined),
    print: language.print,
    verify,
    verifyRoot: verify,
    cost,
    rootCost: cost,
    passes: [...language.passes, ...(options.passes ?? [])],
    reductions: language.reductions,
  };
}

/** What a tool works on, when it takes a program or a bare module. `tool` names it in the error for anything else. */
export function toProgram<Root, Unit>(subject: Program<Root, Unit> | Operation, tool: string): Program<Root, Unit> {
  if (subject instanceof Operation) return programOfModule(subject) as Program<unknown, unknown> as Program<Root, Unit>;
  if (typeof subject?.units === 'function') return subject;
  throw new TypeError(`${tool} takes a module, or a program with a context, a root and units`);
}

function programOfModule(module: Operation): Program<Operation, Operation> {
  const language = languageOf(module);
  return language ? irProgram(language, module) : { context: module.context, root: module, units: () => [module] };
}
