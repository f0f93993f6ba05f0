import { instructionCount } from '../analysis/cost.js';
import { Differ } from '../diff/differ.js';
import { Operation } from '../ir/operation.js';
import { toProgram } from '../language/ir-language.js';
import type { Attempt, PipelineObserver } from '../pipeline/attempt.js';
import type { Program } from '../pipeline/program.js';
import type { Change } from '../stream/change.js';
import { defaultCost, followCost } from './chart-cost.js';
import { renderPage } from './page.js';
import type { ReportStep } from './report-data.js';

/** Options of a `HistoryReport`. */
export interface ReportOptions<Root = Operation> {
  /** The page's heading. */
  readonly title?: string;
  /**
   * What the chart shows. By default it is a program's own cost, unless that is missing or needs a promise. Then, as for a
   * bare module, it is the number of instructions or, in a tree, of the items in its arrays, Maps and Sets.
   */
  readonly cost?: (root: Root) => number;
  /** About how large the page may be: 9 MB by default. Past that, it says what it left out. */
  readonly maxBytes?: number;
}

const MAX_DIFF_LINES = 1500;
const MAX_EVENTS = 60;
const MAX_LINE_LENGTH = 1000;
/** What the page takes for its own code, for a step, and for a reference to a text. */
const BYTES_OF_VIEWER = 20_000;
const BYTES_PER_STEP = 130;
const BYTES_PER_REFERENCE = 7;
/** How much of the page may be full when a step still gets its details. Inner steps give way first, and failures last. */
const SHARE_OF_INNER_STEPS = 0.8;
const SHARE_OF_OUTER_STEPS = 0.9;
/** The index of a step that there is no room for, and the parent of an outermost one. */
const NO_STEP = -1;

/** Watches a pipeline, as one of its `observers`, and makes one self-contained HTML page of what it did. */
export class HistoryReport<Root = Operation, Unit = Root> implements PipelineObserver<Root | Unit> {
  private readonly differ: Differ<Root, Unit>;
  private readonly cost: () => number;
  private readonly maxBytes: number;
  private readonly steps: ReportStep[] = [];
  /** The indices of the running attempts. */
  private readonly open: number[] = [];
  /** Diffs share most of their lines, so each text is stored once. */
  private readonly strings = new Map<string, number>();
  private readonly omitted = { details: 0, steps: 0 };
  private readonly firstCost: number;
  private unchanged = 0;
  private bytes = BYTES_OF_VIEWER;

  /** It takes the program that the pipeline will run on, or just its module. */
  constructor(
    subject: Program<Root, Unit> | Operation,
    private readonly options: ReportOptions<Root> = {},
  ) {
    const program = toProgram(subject, 'HistoryReport');
    const cost =
      options.cost ?? (subject instanceof Operation ? () => instructionCount(subject) : defaultCost(program));
    this.differ = new Differ(program);
    this.cost = followCost(program.context, () => cost(program.root));
    this.maxBytes = options.maxBytes ?? 9e6;
    this.firstCost = this.cost();
  }

  /** The pipeline calls this as an attempt starts. */
  started({ pass, unit = 'the module' }: Attempt<Root | Unit>): void {
    if (this.bytes > this.maxBytes) {
      this.open.push(NO_STEP);
      return;
    }
    const cost = this.cost();
    this.steps.push({
      parent: this.open.at(-1) ?? NO_STEP,
      pass: this.intern(pass),
      unit: this.intern(unit),
      outcome: 'running',
      reason: this.intern(''),
      changes: 0,
      cost: [cost, cost],
    });
    this.open.push(this.steps.length - 1);
  }

  /** The pipeline calls this once an attempt's outcome is known, with its changes in place. */
  decided({ outcome, reason = '', changeCount }: Attempt<Root | Unit>, changes: readonly Change[]): void {
    const index = this.open.pop()!;
    if (index === NO_STEP) {
      if (outcome === 'unchanged') this.unchanged++;
      else this.omitted.steps++;
      return;
    }
    const hasInnerSteps = index < this.steps.length - 1;
    if (outcome === 'unchanged' && !hasInnerSteps) {
      this.unchanged++;
      this.steps.pop();
      return;
    }
    const step = this.steps[index];
    step.outcome = outcome;
    step.reason = this.intern(reason);
    step.changes = changeCount;
    step.cost[1] = this.cost();
    this.bytes += BYTES_PER_STEP;
    this.addDetails(step, changes);
  }

  /** The page, for what has run so far. */
  html(): string {
    const { steps, omitted, firstCost } = this;
    const count = (outcome: string): string => `${steps.filter((step) => step.outcome === outcome).length} ${outcome}`;
    const limit = `To stay near ${(this.maxBytes / 1e6).toPrecision(2)} MB, this page leaves out`;
    return renderPage({
      title: this.options.title ?? 'Pipeline history',
      summary: `Cost ${firstCost} to ${this.cost()}. Attempts: ${['kept', 'reverted', 'failed'].map(count).join(', ')}; ${this.unchanged} changed nothing and are not shown.`,
      omitted:
        omitted.details + omitted.steps === 0
          ? ''
          : `${limit} the diffs and events of ${omitted.details} steps${omitted.steps > 0 ? `, and ${omitted.steps} steps altogether` : ''}.`,
      strings: [...this.strings.keys()],
      steps,
    });
  }

  private addDetails(step: ReportStep, changes: readonly Change[]): void {
    const share = step.parent === NO_STEP ? SHARE_OF_OUTER_STEPS : SHARE_OF_INNER_STEPS;
    const room = step.outcome === 'failed' ? this.maxBytes : this.maxBytes * share;
    if (this.bytes > room) {
      this.omitted.details++;
      return;
    }
    step.diff = this.internSome(this.differ.diff(changes).split('\n'), MAX_DIFF_LINES, (line) => line);
    step.events = this.internSome(changes, MAX_EVENTS, (change) => this.differ.describe(change));
  }

  private internSome<Item>(items: readonly Item[], limit: number, textOf: (item: Item) => string): number[] {
    const texts = items.slice(0, limit).map(textOf);
    if (items.length > limit) texts.push(`... and ${items.length - limit} more, left out`);
    this.bytes += BYTES_PER_REFERENCE * texts.length;
    return texts.map((text) =>
      this.intern(text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}...` : text),
    );
  }

  private intern(text: string): number {
    if (!this.strings.has(text)) {
      this.strings.set(text, this.strings.size);
      this.bytes += JSON.stringify(text).replaceAll('<', '\\u003c').length + 1;
    }
    return this.strings.get(text)!;
  }
}
