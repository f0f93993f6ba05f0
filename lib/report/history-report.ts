import { instructionCount } from '../analysis/cost.js';
import type { Operation } from '../ir/operation.js';
import type { Attempt, PipelineObserver } from '../pipeline/attempt.js';
import type { Change } from '../stream/change.js';
import { Differ } from './diffs.js';
import { renderPage } from './page.js';
import type { ReportStep } from './report-data.js';

/** Options of a `HistoryReport`. */
export interface ReportOptions {
  readonly title?: string;
  /** What the chart shows; `instructionCount` by default. */
  readonly cost?: (module: Operation) => number;
  /** About how large the page may be: 9 MB by default. Past that, it says what it left out. */
  readonly maxBytes?: number;
}

const MAX_DIFF_LINES = 1500;
const MAX_EVENTS = 60;
const BYTES_PER_STEP = 130;

/** Watches a pipeline, as one of its `observers`, and makes one self-contained HTML page of what it did. */
export class HistoryReport implements PipelineObserver<Operation> {
  private readonly differ: Differ;
  private readonly cost: (module: Operation) => number;
  private readonly maxBytes: number;
  private readonly steps: ReportStep[] = [];
  /** The indices of the running attempts; -1 for one that there is no room for. */
  private readonly open: number[] = [];
  /** Diffs share most of their lines, so each text is stored once. */
  private readonly strings = new Map<string, number>();
  private readonly omitted = { details: 0, steps: 0 };
  private readonly firstCost: number;
  private unchanged = 0;
  private bytes = 20_000;

  constructor(
    private readonly module: Operation,
    private readonly options: ReportOptions = {},
  ) {
    this.differ = new Differ(module);
    this.cost = options.cost ?? instructionCount;
    this.maxBytes = options.maxBytes ?? 9e6;
    this.firstCost = this.cost(module);
  }

  started({ pass, unit = 'the module' }: Attempt<Operation>): void {
    if (this.bytes > this.maxBytes) return void this.open.push(-1);
    const cost = this.cost(this.module);
    const step = {
      parent: this.open.at(-1) ?? -1,
      pass: this.intern(pass),
      unit: this.intern(unit),
      outcome: 'running',
      reason: this.intern(''),
      changes: 0,
    };
    this.open.push(this.steps.push({ ...step, cost: [cost, cost] }) - 1);
  }

  decided({ outcome, reason = '', changeCount }: Attempt<Operation>, changes: readonly Change[]): void {
    const index = this.open.pop()!;
    if (outcome === 'unchanged' && (index < 0 || index === this.steps.length - 1)) {
      this.unchanged++;
      return void (index >= 0 && this.steps.pop());
    }
    if (index < 0) return void this.omitted.steps++;
    const step = Object.assign(this.steps[index], { outcome, reason: this.intern(reason), changes: changeCount });
    step.cost[1] = this.cost(this.module);
    this.bytes += BYTES_PER_STEP;
    // Inner steps give way first, then outer ones, so that there is room left for failures and for the tree itself.
    const share = outcome === 'failed' ? 1 : step.parent < 0 ? 0.9 : 0.8;
    if (this.bytes > this.maxBytes * share) return void this.omitted.details++;
    step.diff = this.internSome(this.differ.diff(changes).split('\n'), MAX_DIFF_LINES, (line) => line);
    step.events = this.internSome(changes, MAX_EVENTS, (change) => this.differ.describe(change));
  }

  /** The page, for what has run so far. */
  html(): string {
    const { steps, omitted, firstCost } = this;
    const count = (outcome: string): string => `${steps.filter((step) => step.outcome === outcome).length} ${outcome}`;
    const limit = `To stay near ${(this.maxBytes / 1e6).toPrecision(2)} MB, this page leaves out`;
    return renderPage({
      title: this.options.title ?? 'Pipeline history',
      summary: `Cost ${firstCost} to ${this.cost(this.module)}. Attempts: ${['kept', 'reverted', 'failed'].map(count).join(', ')}; ${this.unchanged} changed nothing and are not shown.`,
      omitted:
        omitted.details + omitted.steps === 0
          ? ''
          : `${limit} the diffs and events of ${omitted.details} steps${omitted.steps > 0 ? `, and ${omitted.steps} steps altogether` : ''}.`,
      strings: [...this.strings.keys()],
      steps,
    });
  }

  private internSome<Item>(items: readonly Item[], limit: number, textOf: (item: Item) => string): number[] {
    const texts = items.slice(0, limit).map(textOf);
    if (items.length > limit) texts.push(`... and ${items.length - limit} more, left out`);
    this.bytes += 7 * texts.length;
    return texts.map((text) => this.intern(text.length > 1000 ? `${text.slice(0, 1000)}...` : text));
  }

  private intern(text: string): number {
    if (!this.strings.has(text)) {
      this.strings.set(text, this.strings.size);
      this.bytes += JSON.stringify(text).replaceAll('<', '\\u003c').length + 1;
    }
    return this.strings.get(text)!;
  }
}
