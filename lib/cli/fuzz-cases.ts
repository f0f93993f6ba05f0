/* What one case of `rewind-ir fuzz` is. It follows from the seed and its number alone, so any thread can run or show it. */
import * as fc from 'fast-check';
import { Context } from '../core/stream/context.js';
import { textDiff } from '../core/text-diff.js';
import { Tracker } from '../core/tracker/tracker.js';
import { editableIr } from '../fuzz/editable-ir.js';
import { applyEdits, edit, editScript } from '../fuzz/edits.js';
import { checkHistory, historyCommands } from '../fuzz/history-model.js';
import { llvmModule } from '../fuzz/llvm-programs.js';
import { mlirModule } from '../fuzz/mlir-programs.js';
import { isJudged, PassChecks } from '../fuzz/pass-checks.js';
import { asyncProperty } from '../fuzz/properties.js';
import { assertSame, snapshotIr } from '../fuzz/snapshot.js';
import { toProgram } from '../ir/language/ir-program.js';
import type { Language } from '../ir/language/language.js';
import type { Operation } from '../ir/operation.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import type { Program } from '../pipeline/program.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { finishLater } from '../pipeline/work.js';
import { EXIT, Failure } from './failure.js';
import { readInput, type Input } from './input.js';
import { SHIPPED, SHIPPED_NAMES } from './languages.js';
import { outsidePassesOf } from './outside-passes.js';
import { loadPlugins, type PipelineFlags, type Plugins } from './plugins.js';
import type { ToolFlags } from './tool-flags.js';

export interface Campaign extends PipelineFlags, ToolFlags {
  readonly files: readonly string[];
  readonly dialect: keyof typeof SHIPPED;
  readonly seed: number;
}

/** A case as it is saved. */
export interface Example {
  readonly extension: string;
  readonly text: string;
  readonly edits: string;
}

export interface Finding extends Example {
  readonly index: number;
  readonly message: string;
}

/** How much a case that passed has shown. */
export interface Coverage {
  /** The pipeline changed the program. */
  readonly isChanged: boolean;
  /** The interpreter could also compare the meaning of that change. */
  readonly isJudged: boolean;
  /** If it could not, why. */
  readonly obstacles: readonly string[];
}

interface Case {
  check(): Promise<Coverage> | void;
  show(): Example;
  /** What the pipeline does to it. */
  diff?(): Promise<string>;
}

/** A language that ships, with what a pipeline can name besides its own passes and the plugins'. */
interface Target {
  readonly language: Required<Language<Operation, Operation>>;
  readonly outsidePasses: ReturnType<typeof outsidePassesOf>;
}

const GENERATORS = { llvm: llvmModule, mlir: mlirModule };

/** A module or function to edit, and how to get it. */
interface Subject {
  readonly target: Target;
  open(): Operation;
}

/** A module to run a pipeline on. */
interface Sample {
  readonly target: Target;
  show(): Example;
}

export class Cases {
  private constructor(
    private readonly seed: number,
    private readonly cases: fc.Arbitrary<Case>,
    /** Checks that the files which all cases share are as they were read. */
    readonly checkShared: () => void,
  ) {}

  static async of(campaign: Campaign): Promise<Cases> {
    const plugins = await loadPlugins(campaign.plugin);
    const inputs = await Promise.all(campaign.files.map((path) => readInput(path, plugins, campaign)));
    const { passes } = campaign;
    const subjects = inputs.length > 0 ? subjectsIn(inputs, campaign) : undefined;
    if (passes === undefined && plugins.passes.length > 0)
      throw new Failure(
        EXIT.badUsage,
        `error: name the plugin's passes to fuzz, as in --passes ${plugins.passes[0].name}`,
      );
    let cases: fc.Arbitrary<Case>;
    if (subjects === undefined) cases = await generatedCases(campaign, plugins);
    else if (passes === undefined) cases = lawCases(subjects);
    else cases = editedSamples(subjects).map((sample) => passCase(sample, passes, plugins));

    const shared = inputs.map(({ path, program }) => {
      const module = program.root as Operation;
      return { path, module, state: snapshotIr(module) };
    });
    return new Cases(campaign.seed, cases, () => {
      for (const { path, module, state } of shared) assertSame(state, snapshotIr(module), `${path} was not restored`);
    });
  }

  /** Runs a case, and shrinks it if it fails. `beat` is called before each attempt. */
  async run(index: number, beat: () => void): Promise<Finding | Coverage | void> {
    let coverage: Coverage | void = undefined;
    // Shrinking goes on from each failure, so the latest is the smallest.
    let latest: { failing: Case; error: Error; kind: string } | undefined;
    const check = async (failing: Case): Promise<void> => {
      beat();
      try {
        coverage = await failing.check();
      } catch (error) {
        // Shrinking must not slip from one fault to another.
        const kind = String(error)
          .replace(/\(.*|:[^:]*$/s, '')
          .slice(0, 40);
        if (latest !== undefined && latest.kind !== kind) return;
        latest = { failing, error: error as Error, kind };
        throw error;
      }
    };
    try {
      await this.assert(index, check);
      return coverage;
    } catch (error) {
      if (latest === undefined) throw error;
    }
    const { failing, error } = latest;
    const details = [
      error.name === 'PropertyFailure' ? error.message : error.stack,
      (error.cause as Error | undefined)?.stack,
      await failing.diff?.(),
    ];
    return { index, message: details.filter(Boolean).join('\n'), ...failing.show() };
  }

  async show(index: number): Promise<Example> {
    let example: Example | undefined;
    await this.assert(index, async (each) => {
      example = each.show();
    });
    return example!;
  }

  /** It keeps to what fast-check 4 and 5 share: in 5, `assert` returns a promise, and there is no `check`. */
  private async assert(index: number, predicate: (each: Case) => Promise<void>): Promise<void> {
    const seed = Math.imul(this.seed ^ Math.imul(index, 0x9e3779b1), 0x85ebca6b) ^ index;
    await fc.assert(asyncProperty(index % 4 === 0 ? this.cases : fc.noBias(this.cases), predicate), {
      seed,
      numRuns: 1,
    });
  }
}

function targetOf(language: Language, flags: ToolFlags): Target {
  return { language: language as Target['language'], outsidePasses: outsidePassesOf(language.dialect!, flags) };
}

function loadModule({ language }: Target, text: string): Operation {
  return language.parse(text, { context: new Context(), filename: '<case>' });
}

function loadProgram(target: Target, text: string, plugins: Plugins): Program<Operation, Operation> {
  const program = toProgram<Operation, Operation>(loadModule(target, text), 'fuzz');
  return plugins.extend({ ...program, passes: [...program.passes!, ...target.outsidePasses] } as typeof program);
}

function textOf({ language }: Target, root: Operation): string {
  return root.block === null ? language.print(root) : language.extract([root]);
}

/** The functions of the user's files that the passes would run on. */
function subjectsIn(inputs: readonly Input[], campaign: Campaign): fc.Arbitrary<Subject> {
  const { passes } = campaign;
  const subjects: Subject[] = [];
  let firstReason: string | undefined;
  for (const input of inputs) {
    const { language, program } = input;
    if (language.dialect === undefined)
      throw input.lacks('fuzz', `${SHIPPED_NAMES}, so use passProperties of rewind-ir/fuzz`);
    const target = targetOf(language, campaign);
    if (passes !== undefined) parsePipeline(passes, program.passes ?? []);
    for (const unit of program.units()) {
      const whySkipped = passes === undefined ? undefined : program.whySkipped?.(unit);
      if (whySkipped === undefined) subjects.push({ target, open: () => unit as Operation });
      firstReason ??= whySkipped;
    }
  }
  if (subjects.length > 0) return fc.noBias(fc.nat(subjects.length - 1)).map((index) => subjects[index]);
  const cause = firstReason === undefined ? 'the files hold no function' : `every function is ${firstReason}`;
  throw new Failure(EXIT.badInput, `error: there is nothing to fuzz, since ${cause}`);
}

async function generatedCases(campaign: Campaign, plugins: Plugins): Promise<fc.Arbitrary<Case>> {
  const { dialect, passes } = campaign;
  const target = targetOf(await SHIPPED[dialect](), campaign);
  const texts = GENERATORS[dialect]();
  const [extension] = target.language.extensions;
  if (passes === undefined) return lawCases(texts.map((text) => ({ target, open: () => loadModule(target, text) })));
  parsePipeline(passes, loadProgram(target, '', plugins).passes ?? []);
  return texts.map((text) => passCase({ target, show: () => ({ extension, text, edits: '' }) }, passes, plugins));
}

function lawCases(subjects: fc.Arbitrary<Subject>): fc.Arbitrary<Case> {
  return fc.tuple(subjects, historyCommands(edit(), { maxCommands: 24 })).map(([{ target, open }, commands]) => ({
    check: () => checkHistory(editableIr(open(), target.language.print), commands),
    show: () => ({
      extension: target.language.extensions[0],
      text: textOf(target, open()),
      edits: String(commands).replaceAll('),', ')\n'),
    }),
  }));
}

/** One function of a user's file, after edits that leave it valid, as a module of its own. */
function editedSamples(subjects: fc.Arbitrary<Subject>): fc.Arbitrary<Sample> {
  return fc.tuple(subjects, editScript({ maxLength: 8 })).map(([{ target, open }, script]) => ({
    target,
    show() {
      const root = open();
      const edited = (): string => {
        applyEdits(root, script, { keepValid: target.language.verify });
        return textOf(target, root);
      };
      return {
        extension: target.language.extensions[0],
        text: Tracker.of(root.context).transact(edited, { keepIf: () => false }),
        edits: script.map((each) => JSON.stringify(each)).join('\n'),
      };
    },
  }));
}

function passCase({ target, show }: Sample, pipeline: string, plugins: Plugins): Case {
  const load = (text: string): Program<Operation, Operation> => loadProgram(target, text, plugins);
  return {
    show,
    async check() {
      const found = await finishLater(new PassChecks({ load, pipeline }, runPipelineAsync).all(show().text));
      if (found === undefined) return { isChanged: false, isJudged: false, obstacles: [] };
      if (isJudged(found)) return { isChanged: true, isJudged: true, obstacles: [] };
      const reasons = found.flatMap((each) => (each.kind === 'unknown' ? each.reason : []));
      return { isChanged: true, isJudged: false, obstacles: [...new Set(reasons)] };
    },
    async diff() {
      const program = load(show().text);
      const before = target.language.print(program.root);
      await runPipelineAsync(program, pipeline);
      return textDiff(before, target.language.print(program.root));
    },
  };
}
