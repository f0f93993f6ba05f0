/*
 * The notes of an image, filed by the unit that owns each object, so that a pass on one unit need not be compared with all the
 * others. A unit owns what can be reached only through it. All else is common, as the root is, and what has once been common
 * stays so. Without units, everything is common.
 */
import type { Note } from './note.js';

/** An object's note or, for a plain one, the position of its entry on the tape. */
export type Noted = Note | number;

/** The notes of the objects that have one owner. */
export type Territory = Map<object, Noted>;

export class Notes {
  readonly common: Territory = new Map();
  private readonly byUnit = new Map<object, Territory>();
  /** It has no entry for what is common. */
  private readonly byObject = new Map<object, Territory>();

  constructor(units: Iterable<object>) {
    for (const unit of units) this.byUnit.set(unit, new Map());
  }

  get size(): number {
    return this.common.size + this.byObject.size;
  }

  get territories(): Territory[] {
    return [this.common, ...this.byUnit.values()];
  }

  ofUnit(unit: object): Territory | undefined {
    return this.byUnit.get(unit);
  }

  /** Where the object's note is, or would be if no unit claimed it. */
  territoryOf(raw: object): Territory {
    return this.byObject.get(raw) ?? this.common;
  }

  has(raw: object): boolean {
    return this.common.has(raw) || this.byObject.has(raw);
  }

  get(raw: object): Noted | undefined {
    return this.territoryOf(raw).get(raw);
  }

  delete(raw: object): void {
    this.territoryOf(raw).delete(raw);
    this.byObject.delete(raw);
  }

  /** Finds the territory for the note of a new object, which one in `holder` leads to. */
  claim(raw: object, holder: Territory): Territory {
    const territory = this.byUnit.get(raw) ?? holder;
    if (territory !== this.common) this.byObject.set(raw, territory);
    return territory;
  }

  /** Makes a known object common if `holder` is not its owner, and says whether that has moved it. */
  share(raw: object, holder: Territory): boolean {
    const owner = this.byObject.get(raw);
    if (owner === undefined || owner === holder || this.byUnit.has(raw)) return false;
    this.common.set(raw, owner.get(raw)!);
    this.delete(raw);
    return true;
  }
}
