/* The recorded run, unpacked for the views. */
import { ABSENT, OUTCOMES, WHOLE } from '../report-data.js';
import type { AttemptData, CostPair, Counts, Outcome, PartData, ReportData, VersionId } from '../report-data.js';
import { abridgeAll } from './abridge.js';

export interface Part extends PartData {
  /** The name to show where room is short. */
  readonly label: string;
  /** Every form of its name, in lower case. */
  readonly searchText: string;
  readonly isErased: boolean;
}

/** What became of an attempt in the end. One that was kept, and then undone with an attempt around it, is `taken back`. */
export type Fate = Outcome | 'taken back';

export interface Edit {
  readonly part: Part;
  readonly before: VersionId;
  readonly after: VersionId;
}

/** One that the page lists. Those that changed nothing are only counted. */
export interface Attempt {
  /** From 1, as in the address. */
  readonly number: number;
  readonly parent: Attempt | undefined;
  readonly inner: Attempt[];
  readonly pass: string;
  readonly part: Part;
  readonly fate: Fate;
  readonly reason: string;
  /** The functions that the reason names, such as the callee of an inlining. */
  readonly named: readonly Part[];
  readonly changeCount: number;
  readonly cost: CostPair | undefined;
  /** Both are missing if the page left them out. */
  readonly edits: readonly Edit[] | undefined;
  readonly events: readonly string[] | undefined;
}

const NAME_IN_REASON = /@[^\s:,]+/g;

export class History {
  readonly parts: readonly Part[];
  readonly attempts: Attempt[] = [];
  readonly counts: Counts;
  private readonly partsByName: ReadonlyMap<string, Part>;

  constructor(readonly data: ReportData) {
    const labels = abridgeAll(data.parts.map(({ name, demangled }) => demangled ?? name));
    this.parts = data.parts.map((part, index) => unpackPart(part, part.demangled ? labels[index] : part.name));
    this.partsByName = new Map(this.parts.map((part) => [part.name, part]));
    for (const attempt of data.attempts) this.addAttempt(attempt);
    const sum = (key: keyof Counts): number => data.passes.reduce((total, row) => total + row[key], 0);
    this.counts = { attempts: sum('attempts'), kept: sum('kept'), reverted: sum('reverted'), failed: sum('failed') };
  }

  get whole(): Part {
    return this.parts[WHOLE];
  }

  partNamed(name: string | undefined): Part | undefined {
    return name === undefined ? undefined : this.partsByName.get(name);
  }

  /** The reason, with the functions in it demangled. */
  reasonOf(attempt: Attempt): string {
    return attempt.reason.replace(NAME_IN_REASON, (name) => this.partNamed(name)?.label ?? name);
  }

  linesOf(version: VersionId): string[] {
    const { versions, strings } = this.data;
    const chain: VersionId[] = [];
    for (let id = version; id !== ABSENT; id = versions[id][0]) chain.push(id);
    let lines: string[] = [];
    for (const id of chain.reverse()) {
      const base = lines;
      lines = [];
      for (const piece of versions[id][1]) {
        if (typeof piece === 'number') lines.push(strings[piece]);
        else for (let at = piece[0]; at < piece[0] + piece[1]; at++) lines.push(base[at]);
      }
    }
    return lines;
  }

  private addAttempt([parentIndex, pass, part, outcome, reason, changeCount, cost, edits, events]: AttemptData): void {
    const { strings } = this.data;
    const parent = parentIndex === ABSENT ? undefined : this.attempts[parentIndex];
    const isTakenBack = OUTCOMES[outcome] === 'kept' && parent !== undefined && parent.fate !== 'kept';
    const attempt: Attempt = {
      number: this.attempts.length + 1,
      parent,
      inner: [],
      pass: strings[pass],
      part: this.parts[part],
      fate: isTakenBack ? 'taken back' : OUTCOMES[outcome],
      reason: strings[reason],
      named: (strings[reason].match(NAME_IN_REASON) ?? []).flatMap((name) => this.partNamed(name) ?? []),
      changeCount,
      cost: cost ?? undefined,
      edits: edits?.map(([id, before, after]) => ({ part: this.parts[id], before, after })),
      events: events?.map((id) => strings[id]),
    };
    parent?.inner.push(attempt);
    this.attempts.push(attempt);
  }
}

function unpackPart(part: PartData, label: string): Part {
  const { name, demangled, text } = part;
  const searchText = [name, label, demangled].join(' ').toLowerCase();
  return { ...part, label, searchText, isErased: text?.[1] === ABSENT };
}

/** The attempts around one, from the outermost in. */
export function attemptsAround(attempt: Attempt): Attempt[] {
  return attempt.parent === undefined ? [] : [...attemptsAround(attempt.parent), attempt.parent];
}

/** Its pass. A `try` is told from the others by the passes that changed something inside it, as in `try(gvn,dce)`. */
export function titleOf({ pass, inner }: Attempt): string {
  if (pass !== 'try' || inner.length === 0) return pass;
  return `try(${[...new Set(inner.map(titleOf))].join()})`;
}

/** By how much it changed the cost while its changes were in place. */
export function changeInCost({ cost }: Attempt): number | undefined {
  return cost && cost[1] - cost[0];
}

/** Whether it has a cost, and no attempt around it has. The savings of such attempts add up to that of the run. */
export function isOutermostWithCost(attempt: Attempt): boolean {
  return attempt.cost !== undefined && attemptsAround(attempt).every(({ cost }) => cost === undefined);
}

/** The parts that it ran on, changed or named. */
export function partsOf({ part, named, edits = [] }: Attempt): Part[] {
  return [...new Set([part, ...named, ...edits.map((edit) => edit.part)])];
}
