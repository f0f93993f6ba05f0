/* A language as `rewind-ir fuzz` uses it: how its programs are loaded, made up and edited. */
import * as fc from 'fast-check';
import { Context } from '../core/stream/context.js';
import { Tracker } from '../core/tracker/tracker.js';
import { dialectModule } from '../fuzz/dialect-programs.js';
import { editableIr } from '../fuzz/editable-ir.js';
import { applyEdits, edit, editScript } from '../fuzz/edits.js';
import { checkHistory, historyCommands } from '../fuzz/history-model.js';
import { editableTree, treeEdit, type TreeEdit } from '../fuzz/tree-edits.js';
import type { Language } from '../ir/language/language.js';
import type { Operation } from '../ir/operation.js';
import { problemsOf } from '../pipeline/questions.js';
import { EXIT, Failure } from './failure.js';
import type { AnyProgram } from './input.js';
import { outsidePassesOf } from './outside-passes.js';
import type { Plugins } from './plugins.js';
import type { ToolFlags } from './tool-flags.js';
import { treeProgram } from './tree-program.js';

/** A case as it is saved. */
export interface Example {
  readonly extension: string;
  readonly text: string;
  readonly edits: string;
}

/** Edits and reverts, of which the tracker's laws must hold. */
export interface LawCase {
  check(): void;
  show(): Example;
}

/** What is edited: a function or a module, or else all of a tree. It is opened anew for each case. */
export type Subject = () => Operation | AnyProgram;

const MAX_COMMANDS = 24;
const MAX_EDITS = 8;

export class Target {
  private readonly outsidePasses: NonNullable<AnyProgram['passes']>;

  constructor(
    readonly language: Language,
    private readonly plugins: Plugins,
    flags: ToolFlags,
  ) {
    this.outsidePasses = language.dialect ? outsidePassesOf(language.dialect, flags) : [];
  }

  /** A fresh program, which knows the plugins' passes and the outside ones. */
  load(text: string): AnyProgram {
    const { language } = this;
    const context = new Context();
    const root = language.parse(text, { context, filename: '<case>' });
    const program = language.asProgram?.(root, context) ?? treeProgram(language, root, context);
    return this.plugins.extend({ ...program, passes: [...(program.passes ?? []), ...this.outsidePasses] });
  }

  /** What a plugin's language can make up. It throws if it cannot. */
  ownInputs(): fc.Arbitrary<string> {
    const { language } = this;
    try {
      const inputs =
        language.inputs ??
        (language.dialect && dialectModule({ language: language as Language<Operation, Operation> }));
      if (inputs !== undefined) return inputs as fc.Arbitrary<string>;
    } catch (error) {
      if (error instanceof TypeError) throw new Failure(EXIT.badUsage, `error: ${error.message}`);
      throw error;
    }
    throw new Failure(EXIT.badUsage, `error: ${language.name} has no inputs to draw from, so give fuzz some files`);
  }

  subjectOf(text: string): Subject {
    return () => (this.language.dialect ? (this.load(text).root as Operation) : this.load(text));
  }

  lawCases(subject: fc.Arbitrary<Subject>): fc.Arbitrary<LawCase> {
    const { print, dialect } = this.language;
    const casesOf = <Edit>(
      edits: fc.Arbitrary<Edit>,
      editable: (opened: never) => Parameters<typeof checkHistory<Edit>>[0],
    ): fc.Arbitrary<LawCase> =>
      fc.tuple(subject, historyCommands(edits, { maxCommands: MAX_COMMANDS })).map(([open, commands]) => ({
        check: () => checkHistory(editable(open() as never), commands),
        show: () => this.example(this.textOf(open()), String(commands).replaceAll('),', ')\n')),
      }));
    return dialect ? casesOf(edit(), (op: Operation) => editableIr(op, print)) : casesOf(treeEdit(), editableProgram);
  }

  /** Each is a subject after edits that leave it valid. A function comes as a module of its own. */
  editedSamples(subject: fc.Arbitrary<Subject>): fc.Arbitrary<() => Example> {
    const samplesOf = <Edit>(
      scripts: fc.Arbitrary<Edit[]>,
      apply: (opened: never, script: Edit[]) => string,
    ): fc.Arbitrary<() => Example> =>
      fc.tuple(subject, scripts).map(
        ([open, script]) =>
          () =>
            this.example(apply(open() as never, script), script.map((each) => JSON.stringify(each)).join('\n')),
      );
    if (this.language.dialect === undefined)
      return samplesOf(fc.array(treeEdit(), { maxLength: MAX_EDITS }), (program: AnyProgram, script) =>
        script.reduce((text, each) => this.editedText(text, each), this.textOf(program)),
      );
    return samplesOf(editScript({ maxLength: MAX_EDITS }), (root: Operation, script) => {
      const edited = (): string => {
        applyEdits(root, script, { keepValid: this.language.verify });
        return this.textOf(root);
      };
      return Tracker.of(root.context).transact(edited, { keepIf: () => false });
    });
  }

  example(text: string, edits = ''): Example {
    return { extension: this.language.extensions[0], text, edits };
  }

  /** The same text if the edit leaves what cannot be printed, read or verified. */
  private editedText(text: string, change: TreeEdit): string {
    const program = this.load(text);
    try {
      editableProgram(program).edit(change);
      const edited = this.textOf(program);
      const reloaded = this.load(edited);
      return problemsOf(reloaded, reloaded.root, []).length === 0 ? edited : text;
    } catch {
      return text;
    }
  }

  private textOf(subject: Operation | AnyProgram): string {
    const { language } = this;
    if ('root' in subject) return language.print(subject.root);
    return subject.block === null ? language.print(subject) : language.extract!([subject]);
  }
}

/** The edits of a captured tree are noticed only within its program's `edit`. */
function editableProgram(program: AnyProgram): ReturnType<typeof editableTree> {
  const tree = editableTree(program.context, program.root as object);
  return program.edit ? { ...tree, edit: (change) => void program.edit!(program.root, () => tree.edit(change)) } : tree;
}
