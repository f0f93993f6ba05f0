/* What one case of `rewind-ir fuzz` is. It follows from the seed and its number alone, so any thread can run or show it. */
import * as fc from 'fast-check';
import { editableIr } from '../fuzz/editable-ir.js';
import { applyEdits, edit, editScript } from '../fuzz/edits.js';
import { checkHistory, historyCommands } from '../fuzz/history-model.js';
import { llvmModule } from '../fuzz/llvm-programs.js';
import { mlirModule } from '../fuzz/mlir-programs.js';
import { llvmChecks, passChecks } from '../fuzz/properties.js';
import { assertSame, snapshotIr } from '../fuzz/snapshot.js';
import type { Operation } from '../ir/operation.js';
import { parsePipeline } from '../pipeline/parse-pipeline.js';
import { textDiff } from '../stream/text-diff.js';
import { runPipeline } from '../pipeline/run-pipeline.js';
import { Tracker } from '../tracker/tracker.js';
import { EXIT, Failure } from './failure.js';
import { loadDialect, readInput, type DialectApi, type DialectName } from './input.js';
import { loadPlugins, type PipelineFlags, type Plugins } from './plugins.js';

export interface Campaign extends PipelineFlags {
  readonly files: readonly string[];
  readonly dialect: DialectName;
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
}

interface Case {
  check(): Coverage | void;
  show(): Example;
  /** What the pipeline does to it. */
  diff?(): string;
}

/** A module or function to edit, and how to get it. */
interface Subject {
  readonly dialect: DialectApi;
  readonly extension: string;
  open(): Operation;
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
    const inputs = await Promise.all(campaign.files.map(readInput));
    const { passes } = campaign;
    const found = inputs.flatMap(({ dialect, extension, module }) => {
      const program = plugins.asProgram(dialect, module);
      if (passes !== undefined) parsePipeline(passes, program.passes);
      return [...program.units()].map((unit) => ({
        subject: { dialect, extension, open: () => unit },
        whySkipped: passes === undefined ? undefined : program.whySkipped(unit),
      }));
    });
    const units = found.flatMap(({ subject, whySkipped }) => (whySkipped === undefined ? subject : []));
    if (inputs.length > 0 && units.length === 0) {
      const cause = found.length === 0 ? 'the files hold no function' : `every function is ${found[0].whySkipped}`;
      throw new Failure(EXIT.badInput, `error: there is nothing to fuzz, since ${cause}`);
    }
    if (passes === undefined && plugins.passes.length > 0)
      throw new Failure(
        EXIT.badUsage,
        `error: name the plugin's passes to fuzz, as in --passes ${plugins.passes[0].name}`,
      );
    const dialect = await loadDialect(campaign.dialect);
    const generated = campaign.dialect === 'llvm' ? llvmModule() : mlirModule();
    const extension = campaign.dialect === 'llvm' ? '.ll' : '.mlir';
    const subjects: fc.Arbitrary<Subject> =
      inputs.length > 0
        ? fc.noBias(fc.nat(units.length - 1)).map((index) => units[index])
        : generated.map((text) => ({ dialect, extension, open: () => dialect.parse(text) }));

    if (passes !== undefined && inputs.length === 0)
      parsePipeline(passes, plugins.asProgram(dialect, dialect.parse('')).passes);
    const cases =
      passes === undefined
        ? lawCases(subjects)
        : (inputs.length > 0
            ? editedExamples(subjects)
            : generated.map((text) => ({ dialect, show: () => ({ extension, text, edits: '' }) }))
          ).map((each) => passCase(each, passes, plugins));
    const states = inputs.map(({ module }) => snapshotIr(module));
    return new Cases(campaign.seed, cases, () =>
      inputs.forEach(({ module, path }, index) =>
        assertSame(states[index], snapshotIr(module), `${path} was not restored`),
      ),
    );
  }

  /** Runs a case, and shrinks it if it fails. `beat` is called before each attempt. */
  async run(index: number, beat: () => void): Promise<Finding | Coverage | void> {
    let coverage: Coverage | void = undefined;
    // Shrinking goes on from each failure, so the latest is the smallest.
    let latest: { failing: Case; error: Error; kind: string } | undefined;
    const check = (failing: Case): void => {
      beat();
      try {
        coverage = failing.check();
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
      failing.diff?.(),
    ];
    return { index, message: details.filter(Boolean).join('\n'), ...failing.show() };
  }

  async show(index: number): Promise<Example> {
    let example: Example | undefined;
    await this.assert(index, (each) => void (example = each.show()));
    return example!;
  }

  /** It keeps to what fast-check 4 and 5 share: in 5, `assert` returns a promise, and there is no `check`. */
  private async assert(index: number, predicate: (each: Case) => void): Promise<void> {
    const seed = Math.imul(this.seed ^ Math.imul(index, 0x9e3779b1), 0x85ebca6b) ^ index;
    await fc.assert(fc.property(index % 4 === 0 ? this.cases : fc.noBias(this.cases), predicate), { seed, numRuns: 1 });
  }
}

const textOf = (dialect: DialectApi, root: Operation): string =>
  root.block === null ? dialect.print(root) : dialect.extract([root]);

function lawCases(subjects: fc.Arbitrary<Subject>): fc.Arbitrary<Case> {
  return fc
    .tuple(subjects, historyCommands(edit(), { maxCommands: 24 }))
    .map(([{ dialect, extension, open }, commands]) => ({
      check: () => checkHistory(editableIr(open(), dialect.print), commands),
      show: () => ({ extension, text: textOf(dialect, open()), edits: String(commands).replaceAll('),', ')\n') }),
    }));
}

/** One function of a user's file, after edits that leave it valid, as a module of its own. */
function editedExamples(subjects: fc.Arbitrary<Subject>): fc.Arbitrary<{ dialect: DialectApi; show(): Example }> {
  return fc.tuple(subjects, editScript({ maxLength: 8 })).map(([{ dialect, extension, open }, script]) => ({
    dialect,
    show() {
      const root = open();
      const edited = (): string => (applyEdits(root, script, { keepValid: dialect.verify }), textOf(dialect, root));
      return {
        extension,
        text: Tracker.of(root.context).transact(edited, { keepIf: () => false }),
        edits: script.map((each) => JSON.stringify(each)).join('\n'),
      };
    },
  }));
}

function passCase(
  { dialect, show }: { dialect: DialectApi; show(): Example },
  pipeline: string,
  plugins: Plugins,
): Case {
  const load = (text: string): ReturnType<Plugins['asProgram']> => plugins.asProgram(dialect, dialect.parse(text));
  return {
    show,
    check() {
      const { text, extension } = show();
      let compared = 0;
      const checks =
        extension === '.ll'
          ? llvmChecks({ load, pipeline }, (count) => (compared = count))
          : passChecks({ load, pipeline });
      for (const check of Object.values(checks)) check(text);
      const isChanged = runPipeline(load(text), pipeline).changed;
      return { isChanged, isJudged: isChanged && compared > 0 };
    },
    diff() {
      const program = load(show().text);
      const before = dialect.print(program.root);
      runPipeline(program, pipeline);
      return textDiff(before, dialect.print(program.root));
    },
  };
}
