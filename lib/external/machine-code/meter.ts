/* Measuring a module and its functions with `llc`. */
import type { Operation } from '../../ir/operation.js';
import { encodeUtf8 } from '../../ir/text/decode.js';
import { Extraction } from '../../llvm/extract.js';
import { linkageOf } from '../../llvm/ir/globals.js';
import { travellingName } from '../../llvm/ir/stand-in-names.js';
import { printerFor } from '../../llvm/syntax/print.js';
import { printPart } from '../../llvm/syntax/print-part.js';
import { KeptText } from '../../llvm/syntax/template.js';
import { PipelineError } from '../../pipeline/pass.js';
import { BatchRunner, oncePerText, questionOf, type Question } from '../batch-runner.js';
import { runOnLlvmIr, ToolError } from '../run-tool.js';
import type { Tool } from '../toolchain.js';
import { FRAME_SIZES, readCompiled } from './compiled.js';
import { ElfObject, isElf } from './elf.js';
import { ForeignObject } from './other-formats.js';
import { functionSizes, totalSize, type FunctionSize, type Size } from './sizes.js';
import { compilesFunctionsApart, definitionsIn, flagsFor, unstoredBytes } from './target.js';

const BAD_FLAG = /Unknown command line argument|for the --?[\w-]+ option/;
const OWN_SECTIONS = ['-function-sections', '-data-sections'];
/** With these, no function shares code or variables with another, on any target. */
const APART = ['-enable-machine-outliner=never', '-enable-global-merge=false', FRAME_SIZES];
const NO_CODE: FunctionSize = { code: 0, data: 0, symbols: [] };

/**
 * A function is measured as a module of its own, whose text is the key to its answer. The IR must not be edited while an
 * answer is awaited.
 */
export class Meter {
  private readonly functions: BatchRunner<Operation, FunctionSize>;
  private readonly sizeOfText = oncePerText((text) => this.measureModule(text));
  private readonly kept = new KeptText();
  private readonly printModule: () => string;

  constructor(
    private readonly module: Operation,
    private readonly llc: Tool,
    /** It is given where a link judges the whole, and the sizes of functions need only be near the truth, and quick. */
    private readonly linking?: { readonly isRelaxed: boolean },
  ) {
    this.printModule = printerFor(module);
    this.functions = new BatchRunner({
      jobs: llc.jobs,
      questionFor: (fn) => this.questionFor(fn),
      run: (batch) => this.prepare(batch)(),
      prepare: (batch) => this.prepare(batch),
    });
  }

  /** Whether the module's code is that of its functions put together. If not, they share some of it. */
  get addsUp(): boolean {
    return this.linking !== undefined || compilesFunctionsApart(this.module, this.llc.args);
  }

  /** The size of the module, compiled whole and as it is. It throws a `ToolError` if `llc` fails. */
  sizeOfModule(): Promise<Size> {
    return this.sizeOfText(this.printModule());
  }

  /** The size of each function, or how `llc` fails on it. */
  async sizesOf(functions: readonly Operation[]): Promise<(FunctionSize | ToolError)[]> {
    const emitted = functions.filter(isEmitted);
    return spread(await this.functions.answers(emitted), emitted, functions);
  }

  /** As `sizesOf`, but the IR may be edited as soon as this returns. Undefined if `llc` fails. */
  async sizesLater(functions: readonly Operation[]): Promise<(FunctionSize | ToolError)[] | undefined> {
    const emitted = functions.filter(isEmitted);
    const answers = await this.functions.answersLater(emitted);
    return answers && spread(answers, emitted, functions);
  }

  private questionFor(fn: Operation): Question {
    // Within one section, a jump to a function that is near takes fewer bytes.
    const isSolitary = !this.addsUp || fn.attribute('section') !== undefined;
    return { ...questionOf(this.textOf([fn])), isSolitary };
  }

  private textOf(functions: readonly Operation[]): string {
    const { selection } = new Extraction(functions, { isCodeOnly: true, mergesVariables: !this.addsUp });
    return printPart(selection, this.kept);
  }

  private prepare(batch: readonly Operation[]): () => Promise<Map<Operation, FunctionSize>> {
    const flags = [...flagsFor(this.module, batch), ...OWN_SECTIONS, ...(this.linking ? APART : [])];
    const text = this.textOf(batch);
    const symbols = new Map(batch.map((fn) => [fn, symbolOf(fn)]));
    return async () => this.sizesIn(await this.compile(text, flags), symbols);
  }

  private async sizesIn(
    object: Buffer,
    symbols: ReadonlyMap<Operation, string>,
  ): Promise<Map<Operation, FunctionSize>> {
    const batch = [...symbols.keys()];
    if (this.linking) return byFunction(symbols, readCompiled(object, this.linking).functions);
    if (!isElf(object)) {
      // Such an object does not say whose bytes are whose. With no answer, the batch is divided.
      if (batch.length > 1) return new Map();
      return new Map([[batch[0], (await ForeignObject.read(object, this.llc)).functionSize()]]);
    }
    return byFunction(symbols, functionSizes(new ElfObject(object)));
  }

  private async measureModule(text: string): Promise<Size> {
    const object = await this.compile(text, flagsFor(this.module, definitionsIn(this.module)));
    if (isElf(object)) return totalSize(new ElfObject(object));
    const { code, data } = (await ForeignObject.read(object, this.llc)).totalSize();
    return { code, data: data - unstoredBytes(this.module) };
  }

  /** Where the user has given one of the flags too, theirs is taken. */
  private async compile(text: string, flags: readonly string[]): Promise<Buffer> {
    const nameOf = (flag: string): string => flag.replace(/^-+|=.*/gs, '');
    const given = new Set(this.llc.args.map(nameOf));
    const ours = flags.filter((flag) => !given.has(nameOf(flag)));
    try {
      return await runOnLlvmIr(this.llc, 'llc', ['-filetype=obj', '-o', '-', ...ours], text);
    } catch (error) {
      if (error instanceof ToolError && BAD_FLAG.test(error.message)) throw new PipelineError(error.message);
      throw error;
    }
  }
}

function isEmitted(fn: Operation): boolean {
  return linkageOf(fn) !== 'available_externally';
}

/** The answers for the emitted functions, in the places that those have among all. */
function spread<Answer>(
  answers: readonly Answer[],
  emitted: readonly Operation[],
  all: readonly Operation[],
): (Answer | FunctionSize)[] {
  const sizes = new Map(emitted.map((fn, index) => [fn, answers[index]]));
  return all.map((fn) => sizes.get(fn) ?? NO_CODE);
}

/** It copies the figures, so that no answer that is remembered holds on to an object. */
function byFunction(
  names: ReadonlyMap<Operation, string>,
  bySymbol: ReadonlyMap<string, FunctionSize>,
): Map<Operation, FunctionSize> {
  const copy = ({ code, data, symbols, frame }: FunctionSize): FunctionSize => ({ code, data, symbols, frame });
  return new Map([...names].map(([fn, name]) => [fn, copy(bySymbol.get(name) ?? NO_CODE)]));
}

/** A function's name in an ELF object, which is read a byte to a character. A leading 1 only forbids a prefix. */
export function symbolOf(fn: Operation): string {
  return Buffer.from(encodeUtf8(travellingName(fn).replace(/^\x01/, ''))).toString('latin1');
}
