import { checkOptions } from '../core/options.js';
import type { Change } from '../core/stream/change.js';
import { toProgram } from '../ir/language/ir-program.js';
import type { Operation } from '../ir/operation.js';
import type { Attempt, PipelineObserver } from '../pipeline/attempt.js';
import type { Cost, Program } from '../pipeline/program.js';
import { guarded, Meter, sizeOf, sizeUnitOf } from './meter.js';
import { renderPage } from './page.js';
import { PartLog, type KnownPart } from './part-log.js';
import {
  ABSENT,
  OUTCOMES,
  type AttemptData,
  type CostData,
  type CostPair,
  type Counts,
  type Figure,
  type PartData,
} from './report-data.js';
import { Room, WHOLE_PAGE } from './room.js';
import { TextStore } from './text-store.js';
import { noCounts, Totals, type Entry, type Listing, type Savings } from './totals.js';
import { UnitCosts } from './unit-costs.js';

/** Options of a `HistoryReport`. */
export interface ReportOptions<Root = Operation> {
  /** The page's heading. */
  readonly title?: string;
  /** A cost of the whole program for the page to show, in place of the one that the run decides by. */
  readonly cost?: (root: Root) => number;
  /**
   * Whether the page may ask the program's cost about each attempt. By default it does, unless that cost needs a promise
   * or has `costs`. If it does not, it shows only the figures that the run itself has measured.
   */
  readonly askCost?: boolean;
  /** Gives the readable form of each of the names of functions, in their order. It is called once for each `html()`. */
  readonly demangle?: (names: readonly string[]) => readonly string[];
  /** About how large the page may be: 9 MB by default. Past that, it says what it left out. */
  readonly maxBytes?: number;
}

const DEFAULT_MAX_BYTES = 9e6;
/** What a part's row of figures takes of the page, counted in references. */
const REFERENCES_PER_PART = 20;

/** An attempt that is running. */
interface Frame {
  readonly attempt: Attempt<unknown>;
  readonly entry: Entry;
  readonly costBefore: number | undefined;
  readonly textBefore: string | undefined;
}

/** Watches a pipeline, as one of its `observers`, and makes one self-contained HTML page of what it did. */
export class HistoryReport<Root = Operation, Unit = Root> implements PipelineObserver<Root | Unit> {
  /** @internal The cost of the whole program before and after, from a caller who has measured what the page may not. */
  totalCost: CostPair | undefined;
  /** @internal Sentences on what that caller did to the result after the run. */
  readonly remarks: string[] = [];
  /** @internal What each unit cost before and after, from such a caller or from the page itself. */
  readonly unitCosts: UnitCosts;
  /** @internal Why the run stopped without a result. */
  stop: string | undefined;
  private readonly program: Program<unknown, unknown>;
  private readonly partRemarks = new Map<unknown, Set<string>>();
  /** The outermost attempts that were kept, by their first changes. */
  private readonly kept = new WeakMap<Change, Entry>();
  private readonly store = new TextStore();
  private readonly totals = new Totals();
  private readonly room: Room;
  private readonly meter: Meter;
  private readonly log: PartLog;
  private readonly initialSize: number | undefined;
  private readonly outermost: Entry[] = [];
  private readonly frames = new WeakMap<Attempt<unknown>, Frame>();

  /** It takes the program that the pipeline will run on, or just its module. */
  constructor(
    subject: Program<Root, Unit> | Operation,
    private readonly options: ReportOptions<Root> = {},
  ) {
    checkOptions('HistoryReport', options, ['title', 'cost', 'askCost', 'demangle', 'maxBytes']);
    const program = toProgram(subject, 'HistoryReport') as Program<unknown, unknown>;
    this.program = program;
    this.room = new Room(options.maxBytes ?? DEFAULT_MAX_BYTES, this.store);
    this.meter = new Meter(program, options.cost as Cost<unknown> | undefined, options.askCost ?? true);
    this.unitCosts = new UnitCosts(this.meter.ofUnits());
    this.log = new PartLog(program, this.store);
    this.initialSize = guarded(() => sizeOf(program, program.root));
    this.room.spend(REFERENCES_PER_PART * this.log.all().length);
  }

  /** The pipeline calls this as an attempt starts. */
  started(attempt: Attempt<Root | Unit>): void {
    const { pass, subject, unit } = attempt;
    const parent = attempt.parent && this.frames.get(attempt.parent)!.entry;
    const entry: Entry = { pass, part: this.log.idOf(subject), parent, outcome: 'running', inner: [] };
    this.totals.countStart(entry);
    this.siblingsOf(entry).push(entry);
    // Noting the text now saves looking back for it later.
    const notesText = unit !== undefined && this.room.expectsDetails(attempt);
    const textBefore = notesText ? this.log.print(subject) : undefined;
    this.frames.set(attempt, { attempt, entry, costBefore: this.meter.now(subject), textBefore });
  }

  /** The pipeline calls this once an attempt's outcome is known, with its changes in place. */
  decided(attempt: Attempt<Root | Unit>, changes: readonly Change[]): void {
    const frame = this.frames.get(attempt)!;
    const { entry } = frame;
    this.frames.delete(attempt);
    entry.outcome = attempt.outcome;
    if (attempt.parent !== undefined) entry.attempt = attempt;
    for (const inner of entry.inner) {
      inner.outcome = inner.attempt?.outcome ?? inner.outcome;
      inner.attempt = undefined;
    }
    if (attempt.outcome === 'unchanged' && entry.inner.length === 0) {
      this.siblingsOf(entry).pop();
      return;
    }
    entry.ownCost = ifFinite(this.meter.costOf(attempt, frame.costBefore, changes));
    entry.runCost = attempt.outcome === 'failed' ? undefined : ifFinite(attempt.cost);
    entry.listing = this.list(frame, changes);
    if (attempt.parent !== undefined) return;
    this.totals.settle(entry);
    if (entry.listing === undefined) this.outermost.pop();
    if (attempt.outcome !== 'kept') return;
    this.kept.set(changes[0], entry);
    const hasCost = (this.meter.isOn ? entry.ownCost : entry.runCost) !== undefined;
    this.unitCosts.noteKept(attempt.subject, this.log.othersTouchedBy(changes, attempt.subject), hasCost);
  }

  /** @internal */
  remarked(unit: Root | Unit, describe: () => string): void {
    const text = guarded(describe);
    if (text !== undefined) this.partRemarks.set(unit, (this.partRemarks.get(unit) ?? new Set<string>()).add(text));
  }

  /** @internal The outermost attempt with these changes was kept, and has since been left out of the result. */
  drop(changes: readonly Change[], reason: string): void {
    const entry = this.kept.get(changes[0]);
    if (entry?.outcome !== 'kept') return;
    this.totals.drop(entry);
    if (entry.listing !== undefined) entry.listing.reason = this.store.intern(reason);
  }

  /** The page, for what has run so far. */
  html(): string {
    const { totals, store } = this;
    const savings = this.meter.isOn ? totals.own : totals.run;
    const cost = this.costData(savings);
    const parts = this.partData(savings, cost);
    const attempts = this.attemptData(savings);
    const omittedTexts = parts.filter(({ isUnit, text }) => isUnit && text === undefined).length;
    return renderPage({
      title: this.options.title ?? 'Pipeline history',
      stop: this.stop ?? (this.outermost.at(-1)?.outcome === 'running' ? 'It ended in an error.' : undefined),
      notes: [...this.remarks, ...this.room.notes(omittedTexts)],
      cost,
      size: this.sizeData(),
      passes: Array.from(totals.byPass, ([name, counts]) => ({ name, ...counts, saving: savings.byPass.get(name) })),
      parts,
      attempts,
      strings: store.strings,
      versions: store.versions,
    });
  }

  private siblingsOf({ parent }: Entry): Entry[] {
    return parent?.inner ?? this.outermost;
  }

  private list({ attempt, entry, textBefore }: Frame, changes: readonly Change[]): Listing | undefined {
    const hasInnerRows = entry.inner.some((inner) => inner.listing !== undefined);
    const admitted = this.room.admit(attempt, hasInnerRows);
    if (admitted === 'nothing') return undefined;
    const listing = { reason: this.store.intern(attempt.reason ?? ''), changeCount: attempt.changeCount };
    if (admitted === 'row') return listing;
    const edits = this.log.editsOf(changes, attempt.subject, textBefore);
    const events = this.log.eventsOf(changes);
    this.room.spend(edits.flat().length + events.length);
    return { ...listing, details: [edits, events] };
  }

  private attemptData({ source }: Savings): AttemptData[] {
    const { store } = this;
    const attempts: AttemptData[] = [];
    const add = (entry: Entry, parent: number): void => {
      // An attempt in which the run died was never decided, but it shows where that was.
      if (entry.listing === undefined && entry.outcome !== 'running') return;
      const { reason, changeCount, details } = entry.listing ?? { reason: store.intern(''), changeCount: 0 };
      const index = attempts.length;
      const pass = store.intern(entry.pass);
      const outcome = OUTCOMES.indexOf(entry.outcome);
      const cost = entry[source] ?? null;
      attempts.push([parent, pass, entry.part, outcome, reason, changeCount, cost, ...(details ?? [])]);
      for (const inner of entry.inner) add(inner, index);
    };
    for (const entry of this.outermost) add(entry, ABSENT);
    return attempts;
  }

  private partData(savings: Savings, { total }: CostData): PartData[] {
    const { log, totals, room, unitCosts } = this;
    const parts = log.all();
    const readable = guarded(() => this.options.demangle?.(parts.map(({ ownName }) => ownName))) ?? [];
    const countsOf = ({ id }: KnownPart): Counts => totals.byPart.get(id) ?? noCounts();
    const texts = new Map<KnownPart, PartData['text']>();
    // If not all texts fit, those that the run worked on most come first.
    for (const part of parts.toSorted((a, b) => countsOf(b).kept - countsOf(a).kept)) {
      const hasText = part.isUnit || part.part !== this.program.root;
      if (hasText && room.isBelow(WHOLE_PAGE)) texts.set(part, log.textOf(part));
    }
    const figuresOf = unitCosts.figures(this.program.root, total, this.meter.ofUnits());
    return parts.map((part) => ({
      name: part.name,
      demangled: readable[part.id] === part.ownName ? undefined : readable[part.id],
      isUnit: part.isUnit,
      ...countsOf(part),
      ...figuresOf(part.part, savings.byPart.get(part.id)),
      remarks: this.partRemarks.has(part.part) ? [...this.partRemarks.get(part.part)!] : undefined,
      text: texts.get(part),
    }));
  }

  private costData({ total: saving, isPartial }: Savings): CostData {
    const { meter, program } = this;
    const total = ifFinite(this.totalCost ?? [meter.initial ?? NaN, meter.now(program.root) ?? NaN]);
    return { unit: meter.unit, total, saving, isPartial };
  }

  private sizeData(): Figure | undefined {
    const { program, initialSize } = this;
    const size = guarded(() => sizeOf(program, program.root));
    if (initialSize === undefined || size === undefined) return undefined;
    return { unit: sizeUnitOf(program), amounts: [initialSize, size] };
  }
}

/** What cannot be compiled may cost `Infinity`, which no sum or chart can hold. The attempt's reason still says so. */
function ifFinite(costs: CostPair | undefined): CostPair | undefined {
  return costs?.every(Number.isFinite) ? costs : undefined;
}
