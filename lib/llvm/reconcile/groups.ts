import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../ir/attributes.js';
import { AttributeGroup } from '../ir/metadata.js';
import { indexOf, NewTable } from './tables.js';
import type { TypeMap } from './types.js';

const keyOf = (group: AttributeGroup): string => group._attributes.join(' ');
const byKey = (groups: readonly AttributeGroup[]): Map<string, AttributeGroup> =>
  new Map(groups.toReversed().map((group) => [keyOf(group), group]));

/** The groups that were made for single functions, which all functions of the context share. */
const createShared = (): Map<string, AttributeGroup> => new Map();

/** Gives the target's attribute group for each one of the source. Groups with the same attributes are the same. */
export class GroupMap {
  private readonly known = new Map<AttributeGroup, AttributeGroup>();
  private readonly equals = new Map<AttributeGroup, AttributeGroup>();
  private readonly olds: ReadonlyMap<string, AttributeGroup>;

  constructor(
    private readonly target: Operation,
    private readonly types: TypeMap,
  ) {
    this.olds = indexOf(target.context, attributeOf(target, 'attributeGroups'), byKey);
  }

  /** Whether a group of the target says what one of the source does. */
  match(wanted: AttributeGroup, old: AttributeGroup): boolean {
    if (this.equals.get(old) === wanted) return true;
    if (keyOf(old) !== this.types.inText(keyOf(wanted))) return false;
    this.equals.set(old, wanted);
    if (!this.known.has(wanted)) this.known.set(wanted, old);
    return true;
  }

  of(wanted: AttributeGroup): AttributeGroup {
    if (!this.find(wanted)) {
      const shared = this.target.context.store(createShared);
      const copy = this.copy(wanted, undefined);
      if (!shared.has(keyOf(copy))) shared.set(keyOf(copy), copy);
      this.known.set(wanted, shared.get(keyOf(copy))!);
    }
    return this.known.get(wanted)!;
  }

  /** The table for a module that is to equal `source`. Call it once the groups in use have been matched. */
  tableLike(source: Operation): AttributeGroup[] | undefined {
    const olds = attributeOf(this.target, 'attributeGroups') ?? [];
    const wanteds = attributeOf(source, 'attributeGroups') ?? [];
    const byNumber = new Map(olds.map((group) => [group.number, group]));
    const missing = wanteds.filter((wanted) => !this.find(wanted, byNumber.get(wanted.number)));
    const table = new NewTable(
      olds.filter((group) => this.equals.has(group)),
      wanteds,
    );
    for (const wanted of missing) {
      const copy = table.add(wanted.number!, (number) => this.copy(wanted, number));
      this.known.set(wanted, copy);
    }
    return table.finish();
  }

  private find(wanted: AttributeGroup, likely?: AttributeGroup): boolean {
    if (this.known.has(wanted) || (likely !== undefined && this.match(wanted, likely))) return true;
    const old = this.olds.get(this.types.inText(keyOf(wanted)));
    return old !== undefined && this.match(wanted, old);
  }

  private copy(wanted: AttributeGroup, number: number | undefined): AttributeGroup {
    const group = new AttributeGroup(this.target.context, number);
    group._attributes = wanted._attributes.map((each) => this.types.inText(each));
    return group;
  }
}
