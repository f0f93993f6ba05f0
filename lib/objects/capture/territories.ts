/*
 * Which unit owns each object of an image, so that a pass on one unit need not be compared with all the others. A unit owns what
 * can be reached only through it. All else is common, as the root is. An object that has once been common stays so.
 */

/** The objects that have one owner. */
export type Territory = Set<object>;

export class Territories {
  readonly common: Territory = new Set();
  private readonly byUnit = new Map<object, Territory>();
  private readonly byObject = new Map<object, Territory>();

  constructor(units: Iterable<object>) {
    for (const unit of units) this.byUnit.set(unit, new Set());
  }

  ofUnit(unit: object): Territory | undefined {
    return this.byUnit.get(unit);
  }

  ofObject(raw: object): Territory {
    return this.byObject.get(raw) ?? this.common;
  }

  /** Places a new object, which one in `holder` leads to, and returns where. */
  add(raw: object, holder: Territory): Territory {
    const territory = this.byUnit.get(raw) ?? holder;
    territory.add(raw);
    if (territory !== this.common) this.byObject.set(raw, territory);
    return territory;
  }

  /** Makes a known object common if `holder` is not its owner, and says whether that has moved it. */
  share(raw: object, holder: Territory): boolean {
    const owner = this.byObject.get(raw);
    if (owner === undefined || owner === holder || this.byUnit.has(raw)) return false;
    owner.delete(raw);
    this.byObject.delete(raw);
    this.common.add(raw);
    return true;
  }
}
