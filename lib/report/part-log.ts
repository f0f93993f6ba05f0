import type { Change } from '../core/stream/change.js';
import { lookBack } from '../core/tracker/playback.js';
import { anatomyOf, evenIfBroken, type Parts } from '../ir/anatomy/anatomy.js';
import type { Program } from '../pipeline/program.js';
import { guarded } from './meter.js';
import { unitParts } from './parts.js';
import type { Edit, PartId, StringId, VersionId } from './report-data.js';
import type { TextStore } from './text-store.js';

const MAX_EVENTS = 40;

export interface KnownPart {
  readonly id: PartId;
  readonly part: unknown;
  /** No other part has this name. */
  readonly name: string;
  /** Its name in the program. */
  readonly ownName: string;
  isUnit: boolean;
  /** Its text when the page began. */
  readonly firstText: string;
}

/** Numbers the parts of a program, and notes what attempts do to their texts. Broken IR does not make it throw. */
export class PartLog {
  private readonly parts: Parts;
  private readonly rootName: string;
  private readonly known = new Map<unknown, KnownPart>();
  private readonly namesakes = new Map<string, number>();

  constructor(
    private readonly program: Program<unknown, unknown>,
    private readonly store: TextStore,
  ) {
    const { root } = program;
    const { parts, rootName } = anatomyOf(program);
    this.parts = parts ?? unitParts(program);
    this.rootName = rootName;
    const units = [...program.units()];
    this.enter(root, units.includes(root) ? this.print(root) : '');
    for (const unit of units) this.enter(unit, this.print(unit)).isUnit = true;
  }

  /** All parts, in the order of their numbers, with the units that the run has added. */
  all(): KnownPart[] {
    for (const unit of guarded(() => [...this.program.units()]) ?? []) this.enter(unit, '').isUnit = true;
    return [...this.known.values()];
  }

  idOf(subject: unknown): PartId {
    return this.enter(subject, '').id;
  }

  print(part: unknown): string {
    return evenIfBroken(() => this.parts.print(part));
  }

  /** The part before the run, and now. */
  textOf({ id, part, firstText }: KnownPart): [before: VersionId, after: VersionId] {
    return [this.store.add(id, firstText), this.store.add(id, this.print(part))];
  }

  /** What the latest changes did. `textBefore` is that of the subject, if it was noted at the start. */
  editsOf(changes: readonly Change[], subject: unknown, textBefore: string | undefined): Edit[] {
    const { parts, program } = this;
    const before = new Map(textBefore === undefined ? [] : [[subject, textBefore]]);
    const edits = guarded(() => this.compare([...new Set(parts.touchedBy(changes, subject))], changes, before)) ?? [];
    if (edits.length > 0 || changes.length === 0 || !parts.fallsBackOnRoot) return edits;
    return guarded(() => this.compare([program.root], changes, new Map())) ?? [];
  }

  /** The parts other than the subject that the latest changes may have altered. */
  othersTouchedBy(changes: readonly Change[], subject: unknown): unknown[] {
    return guarded(() => [...this.parts.touchedBy(changes, subject)].filter((part) => part !== subject)) ?? [];
  }

  /** The first of the changes, in a line each. */
  eventsOf(changes: readonly Change[]): StringId[] {
    const describe = (change: Change): string => guarded(() => this.parts.describe(change)) ?? change.kind;
    return changes.slice(0, MAX_EVENTS).map((change) => this.store.intern(describe(change)));
  }

  private compare(touched: readonly unknown[], changes: readonly Change[], before: Map<unknown, string>): Edit[] {
    const missing = touched.filter((part) => !before.has(part));
    if (missing.length > 0) {
      lookBack(this.program.context, changes, () => {
        for (const part of missing) before.set(part, this.print(part));
      });
    }
    const edits: Edit[] = [];
    for (const part of touched) {
      const old = before.get(part)!;
      const now = this.print(part);
      if (old === now) continue;
      const { id } = this.enter(part, old);
      edits.push([id, this.store.add(id, old), this.store.add(id, now)]);
    }
    return edits;
  }

  private enter(part: unknown, firstText: string): KnownPart {
    let known = this.known.get(part);
    if (known === undefined) {
      const ownName = this.nameOf(part);
      const ordinal = (this.namesakes.get(ownName) ?? 0) + 1;
      this.namesakes.set(ownName, ordinal);
      const name = ordinal === 1 ? ownName : `${ownName} (${ordinal})`;
      known = { id: this.known.size, part, name, ownName, isUnit: false, firstText };
      this.known.set(part, known);
    }
    return known;
  }

  private nameOf(part: unknown): string {
    if (part === this.program.root) return this.rootName;
    return guarded(() => String(this.parts.nameOf(part))) ?? 'a unit';
  }
}
