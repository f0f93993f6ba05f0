/*
 * Takes the whole program out of a link, as its code generator gets it, and links other versions of it in its place. Those
 * go in as bitcode, so the linker itself compiles them, with all the options that the build gave it.
 */
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { askProcess } from '../../external/run-process.js';
import { runTool } from '../../external/run-tool.js';
import {
  findProgram,
  findTool,
  findToolOfVersion,
  isNamed,
  type Tool,
  type ToolOptions,
} from '../../external/toolchain.js';
import { spellName } from '../../llvm/syntax/strings.js';
import type { TuneTools } from '../toolset.js';
import { archiveOf, isBitcode, readBitcodeInput, type BitcodeInput, type Member } from './inputs.js';
import { Unimprovable } from './link-job.js';
import type { Draft, Linker, Variation } from './linker.js';

/** The first that can remap its inputs, and whose passes `tune` tries. */
const FIRST_LLD = 19;
const WHOLE_PROGRAM = '.0.5.precodegen.bc';
const IN_ONE_PART = '--lto-partitions=1';
/** A flag that the two kinds of bitcode set differently, so that they cannot be merged. */
const MARK_OF_THIN = 'EnableSplitLTOUnit';
const MEMBER = /^(.*?)\(.*\)$/;

/** A version of the program. */
export interface Candidate {
  readonly bitcode: Buffer;
  /** For the code generator. */
  readonly flags: readonly string[];
}

type Rest = Required<Pick<Variation, 'first' | 'substitutes' | 'args'>>;

export class WholeProgram {
  private count = 0;

  private constructor(
    private readonly linker: Linker,
    readonly tools: { readonly opt: Tool; readonly llc: Tool; readonly version: number },
    /** The link from which it was taken. */
    readonly original: Draft,
    readonly bitcode: Buffer,
    /** The rest of the link, without any bitcode. */
    private readonly rest: Rest,
    /** The native members of archives that the link must take. */
    private readonly native: ReadonlySet<string>,
  ) {}

  /** It throws an `Unimprovable` if there is no such program, or no way to put it back. */
  static async takeFrom(linker: Linker, options: TuneTools): Promise<WholeProgram> {
    const tools = toolsFor(linker.job.linker, options);
    for (const job of linker.job.before) await linker.run(job);
    const survey = await surveyOf(linker);
    const { draft, bitcode } = await harvest(linker, survey, tools.opt);
    const substitutes = new Map(
      survey.inputs.map(({ path, members }) => [
        path,
        linker.save('native', path, archiveOf(members.filter((each) => !isBitcode(each)))),
      ]),
    );
    const pulling = await pullingIn(survey.wanted, linker, bitcode, tools.opt);
    return new WholeProgram(linker, tools, draft, bitcode, { ...pulling, substitutes }, survey.native);
  }

  get args(): readonly string[] {
    return this.linker.job.args;
  }

  /** Whether the linker shortens calls and addresses, on a target where it can. */
  get isRelaxed(): boolean {
    return this.linker.job.isWasm ? this.args.includes('--compress-relocations') : !this.args.includes('--no-relax');
  }

  /** It throws a `ToolError` if the link fails. */
  draft(candidate: Candidate): Promise<Draft> {
    return this.withVariation(candidate, (variation) => this.linker.draft(variation));
  }

  finish(candidate: Candidate): Promise<Buffer> {
    return this.withVariation(candidate, (variation) => this.linker.finish(variation));
  }

  private async withVariation<Result>(
    { bitcode, flags }: Candidate,
    link: (variation: Variation) => Promise<Result>,
  ): Promise<Result> {
    const { linker, rest } = this;
    const path = linker.save('candidates', `${this.count++}.bc`, bitcode);
    // The optimiser would undo what has been found.
    const args = [...rest.args, '--lto-O0', '--lto-CGO2', IN_ONE_PART, ...flags.flatMap((flag) => ['-mllvm', flag])];
    try {
      return await link({ first: [path, ...rest.first], substitutes: rest.substitutes, args });
    } finally {
      rmSync(path, { force: true });
    }
  }

  /**
   * The first draft, which throws an `Unimprovable` unless it has taken the same members of archives as the build's own link.
   * That depends on the order of the inputs, and the bitcode has moved to the front.
   */
  async firstDraft(bitcode: Buffer): Promise<Draft> {
    const expected = this.native;
    const originals = new Map([...this.rest.substitutes].map(([from, to]) => [to, from]));
    const draft = await this.withVariation({ bitcode, flags: [] }, (variation) =>
      this.linker.draft({ ...variation, args: [...variation.args!, '--trace'] }),
    );
    const members = linesOf(draft.stdout).filter((line) => MEMBER.test(line));
    const actual = new Set(members.map((line) => line.replace(/^.*?(?=\()/, (path) => originals.get(path) ?? path)));
    const odd = [...actual].find((each) => !expected.has(each)) ?? [...expected].find((each) => !actual.has(each));
    if (odd !== undefined)
      throw new Unimprovable(`whether ${odd} is linked depends on the order of the inputs: name the bitcode first`);
    return draft;
  }
}

interface Survey {
  readonly inputs: readonly BitcodeInput[];
  /** All the files and members that the link takes. */
  readonly taken: ReadonlySet<string>;
  /** The native members of archives among those. */
  readonly native: ReadonlySet<string>;
  /** The symbols for which bitcode has asked for those. */
  readonly wanted: readonly string[];
}

async function surveyOf(linker: Linker): Promise<Survey> {
  const reasons = linker.save('survey', 'reasons', '');
  const { stdout } = await linker.draft({
    args: ['--trace', `--why-extract=${reasons}`, '--no-demangle'],
    needsNoObject: true,
  });
  const lines = linesOf(stdout);
  const paths = lines
    .map((line) => (existsSync(line) ? line : MEMBER.exec(line)?.[1]))
    .filter((path) => path && existsSync(path));
  const inputs = [...new Set(paths)].flatMap((path) => readBitcodeInput(path!) ?? []);
  if (inputs.length === 0) throw new Unimprovable('it has no bitcode: compile and link with -flto');
  const bitcode = new Set(
    inputs.flatMap((input) => input.members.filter(isBitcode).map((member) => labelOf(input, member))),
  );
  const rows = linesOf(readFileSync(reasons, 'utf8')).map((line) => line.split('\t'));
  const wanted = rows.flatMap(([reference, extracted, symbol]) =>
    bitcode.has(reference) && !bitcode.has(extracted) ? symbol : [],
  );
  return {
    inputs,
    taken: new Set(lines),
    native: new Set(lines.filter((line) => MEMBER.test(line) && !bitcode.has(line))),
    wanted,
  };
}

/**
 * Links once more, and takes what the linker saves on the way. Bitcode for ThinLTO would be compiled apart. It differs only
 * by a summary, which `opt` leaves out when it writes a module again, so the linker is given such copies.
 */
async function harvest(
  linker: Linker,
  { inputs, taken }: Survey,
  opt: Tool,
): Promise<{ draft: Draft; bitcode: Buffer }> {
  const limit = pLimit(opt.jobs);
  const copyOf = async (input: BitcodeInput): Promise<[string, string]> => {
    const rewrite = async (member: Member): Promise<Member> => {
      if (!isBitcode(member) || !taken.has(labelOf(input, member))) return member;
      return { ...member, bytes: await limit(() => runTool(opt, ['-f', '-o', '-'], member.bytes)) };
    };
    const members = await Promise.all(input.members.map(rewrite));
    return [input.path, linker.save('copies', input.path, input.isArchive ? archiveOf(members) : members[0].bytes)];
  };
  const substitutes = new Map(await Promise.all(inputs.map(copyOf)));
  let bitcode: Buffer | undefined;
  const take = (output: string): void => {
    if (existsSync(output + WHOLE_PROGRAM)) bitcode = readFileSync(output + WHOLE_PROGRAM);
  };
  const draft = await linker.draft({ substitutes, args: ['--save-temps', IN_ONE_PART] }, take).catch((error: Error) => {
    if (!error.message.includes(MARK_OF_THIN)) throw error;
    throw new Unimprovable('it mixes bitcode for ThinLTO with the usual kind: compile every file with -flto=full');
  });
  if (bitcode === undefined || draft.object === undefined)
    throw new Unimprovable('the linker compiles no whole program: link with -flto');
  return { draft, bitcode };
}

/** What the linker's messages call it. */
function labelOf({ path, isArchive }: BitcodeInput, { name }: Member): string {
  return isArchive ? `${path}(${name})` : path;
}

/**
 * A member of an archive may have been taken for a use that the optimiser has since erased, and may still hold a
 * constructor. To name its symbol on the command line would keep that alive in ELF, so there it is only declared.
 */
async function pullingIn(
  symbols: readonly string[],
  linker: Linker,
  bitcode: Buffer,
  opt: Tool,
): Promise<Omit<Rest, 'substitutes'>> {
  if (linker.job.isWasm || symbols.length === 0)
    return { first: [], args: symbols.map((symbol) => `--undefined=${symbol}`) };
  const target = String(await runTool(opt, ['-S'], bitcode)).match(/^target .*/gm) ?? [];
  const declarations = [...new Set(symbols)].map((symbol) => `@${spellName(symbol)} = external global i8`);
  const stub = await runTool(opt, ['-f', '-o', '-'], [...target, ...declarations].join('\n'));
  return { first: [linker.save('survey', 'wanted.bc', stub)], args: [] };
}

/** The linker makes the code, so the tools must be of its version. They are mostly installed beside it. */
function toolsFor(linker: string, options: TuneTools): WholeProgram['tools'] {
  const version = Number(/LLD (\d+)\./.exec(askProcess(linker, ['--version']).stdout)?.[1]);
  if (!(version >= FIRST_LLD))
    throw new Unimprovable(`${basename(linker)} is too old: use that of LLVM ${FIRST_LLD} or later`);
  const find = (name: 'opt' | 'llc', given: ToolOptions = {}): Tool => {
    const beside = isNamed(name, given)
      ? undefined
      : findProgram(join(dirname(realpathSync(findProgram(linker)!)), name));
    const tool = beside ? findTool(name, { ...given, path: beside }) : findToolOfVersion(name, version, given);
    if (tool === undefined)
      throw new Unimprovable(`there is no ${name} of LLVM ${version}: install it, or name it with --${name}-path`);
    return tool;
  };
  return { opt: find('opt', options.opt), llc: find('llc', options.llc), version };
}

function linesOf(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => line !== '');
}
