/* What one case of `rewind-ir fuzz` is. It follows from the seed and its number alone, so any thread can run or show it. */
import * as fc from 'fast-check';
import { textDiff } from '../core/text-diff.js';
import { llvmModule } from '../fuzz/llvm-programs.js';
import { mlirModule } from '../fuzz/mlir-programs.js';
import { isJudged, PassChecks } from '../fuzz/pass-checks.js';
import { asyncProperty } from '../fuzz/properties.js';
import { assertSame, snapshotIr } from '../fuzz/snapshot.js';
import type { Operation } from '../ir/operation.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import { finishLater } from '../pipeline/work.js';
import { EXIT, Failure } from './failure.js';
import { Target, type Example, type Subject } from './fuzz-target.js';
import { readInput, type Input } from './input.js';
import { SHIPPED } from './languages.js';
import { loadPlugins, type PipelineFlags, type Plugins } from './plugins.js';
import type { ToolFlags } from './tool-flags.js';

export interface Campaign extends PipelineFlags, ToolFlags {
  readonly files: readonly string[];
  readonly dialect?: keyof typeof SHIPPED;
  readonly seed: number;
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

const GENERATORS = { llvm: llvmModule, mlir: mlirModule };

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
    if (campaign.passes === undefined && plugins.passes.length > 0)
      throw new Failure(
        EXIT.badUsage,
        `error: name the plugin's passes to fuzz, as in --passes ${plugins.passes[0].name}`,
      );
    const cases = inputs.length > 0 ? casesFrom(inputs, campaign, plugins) : await generatedCases(campaign, plugins);
    const shared = inputs
      .filter(({ language }) => language.dialect !== undefined)
      .map(({ path, program }) => {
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

/** The functions of the user's files that the passes would run on, or all of a file that is not made of operations. */
function casesFrom(inputs: readonly Input[], campaign: Campaign, plugins: Plugins): fc.Arbitrary<Case> {
  const { passes } = campaign;
  let firstReason: string | undefined;
  const ofFiles = inputs.flatMap((input) => {
    const { language, program } = input;
    const target = new Target(language, plugins, campaign);
    if (passes !== undefined) parsePipeline(passes, program.passes ?? []);
    const whySkipped = (unit: unknown): string | undefined =>
      passes === undefined ? undefined : program.whySkipped?.(unit);
    const units = [...program.units()];
    firstReason ??= units.map(whySkipped).find((reason) => reason !== undefined);
    const functions = units
      .filter((unit) => whySkipped(unit) === undefined)
      .map(
        (unit): Subject =>
          () =>
            unit as Operation,
      );
    const subjects = language.dialect ? functions : [target.subjectOf(input.print())];
    if (subjects.length === 0) return [];
    const drawn = fc.noBias(fc.nat(subjects.length - 1)).map((index) => subjects[index]);
    const arbitrary: fc.Arbitrary<Case> =
      passes === undefined
        ? target.lawCases(drawn)
        : target.editedSamples(drawn).map((show) => passCase(target, show, passes));
    return { arbitrary, weight: subjects.length };
  });
  if (ofFiles.length > 0) return fc.oneof(...ofFiles);
  const cause = firstReason === undefined ? 'the files hold no function' : `every function is ${firstReason}`;
  throw new Failure(EXIT.badInput, `error: there is nothing to fuzz, since ${cause}`);
}

/** They are in a plugin's language, if there is one and no other is asked for. */
async function generatedCases(campaign: Campaign, plugins: Plugins): Promise<fc.Arbitrary<Case>> {
  const { dialect = 'llvm', passes } = campaign;
  const own = campaign.dialect === undefined ? plugins.languages.at(0) : undefined;
  const target = new Target(own ?? (await SHIPPED[dialect]()), plugins, campaign);
  const texts = own ? target.ownInputs() : GENERATORS[dialect]();
  if (passes === undefined) return target.lawCases(texts.map((text) => target.subjectOf(text)));
  const [sample] = await fc.sample(texts, { seed: 0, numRuns: 1 });
  parsePipeline(passes, target.load(sample).passes ?? []);
  return texts.map((text) => passCase(target, () => target.example(text), passes));
}

function passCase(target: Target, show: () => Example, pipeline: string): Case {
  const load = target.load.bind(target);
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
