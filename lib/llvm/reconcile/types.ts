import type { Operation } from '../../ir/operation.js';
import { Type } from '../../ir/type.js';
import { attributeOf } from '../ir/attributes.js';
import { Types, type LlvmType, type StructType } from '../ir/types.js';
import { exactLengthOf, isNamedStruct, structNameIn } from '../syntax/type-text.js';
import { indexOf } from './tables.js';

/** The name of a struct, or else a string, in which nothing is a name. */
const NAME_OR_STRING = /%(?:"[^"]*"|[-\w$.]+)|"[^"]*"/g;

const isNumbered = (type: LlvmType): boolean => /^%\d+$/.test(type.text);
const nameIn = (text: string): string => String(structNameIn(text));
const byName = (structs: readonly StructType[]): Map<string, StructType> =>
  new Map(structs.map((struct) => [nameIn(struct.text), struct]));

/**
 * Gives the target's type for each one of the source. A named struct is the target's of that name if their fields agree.
 * Tools renumber the structs that have only a number, so those are known by their fields alone.
 */
export class TypeMap {
  /** The structs that the target did not have. */
  readonly created: StructType[] = [];
  private readonly known = new Map<LlvmType, LlvmType>();
  private readonly taken = new Set<LlvmType>();
  private readonly takenNames = new Set<string>();
  private readonly types: Types;
  private readonly olds: ReadonlyMap<string, StructType>;
  private readonly wanteds: ReadonlyMap<string, StructType>;

  /** For a whole module, the structs of the target that the source does not have are to go, and their names are free. */
  constructor(
    target: Operation,
    source: Operation,
    private readonly scope: 'module' | 'function',
  ) {
    this.types = Types.of(target.context);
    this.olds = indexOf(target.context, attributeOf(target, 'types'), byName);
    this.wanteds = indexOf(source.context, attributeOf(source, 'types'), byName);
    if (scope === 'function') return;
    for (const [name, struct] of this.wanteds) this.match(struct, this.olds.get(name));
    for (const struct of this.wanteds.values()) this.find(struct);
  }

  of(type: LlvmType): LlvmType {
    let found = this.known.get(type);
    if (found === undefined) {
      found = isNamedStruct(type) ? (this.find(type) ?? this.create(type as StructType)) : this.rebuild(type);
      this.known.set(type, found);
    }
    return found;
  }

  /** Translates the structs that are named in text, such as that of `byval(%T)`. */
  inText(text: string): string {
    if (!text.includes('%')) return text;
    return text.replace(NAME_OR_STRING, (word) => {
      const struct = word[0] === '%' ? this.wanteds.get(nameIn(word)) : undefined;
      return struct === undefined || this.of(struct).text === struct.text ? word : this.of(struct).text;
    });
  }

  /** Numbered structs may have equal fields. So those that two functions use are paired first, in order of first use. */
  matchNumbered(target: Operation, source: Operation): void {
    if (!this.wanteds.has('0')) return;
    const olds = numberedTypesIn(target);
    for (const wanted of numberedTypesIn(source)) for (const old of olds) if (this.match(wanted, old)) break;
  }

  /** Takes the two as one type if they can be, and says whether they are. */
  private match(wanted: LlvmType, old: LlvmType | undefined): boolean {
    const assumed = new Map<LlvmType, LlvmType>();
    if (old === undefined || !this.agree(wanted, old, assumed)) return false;
    for (const [struct, counterpart] of assumed) this.bind(struct, counterpart);
    return true;
  }

  private find(struct: LlvmType): LlvmType | undefined {
    if (!this.match(struct, this.olds.get(nameIn(struct.text))) && isNumbered(struct))
      for (const old of this.olds.values()) if (this.match(struct, old)) break;
    return this.known.get(struct);
  }

  /** A struct with typed pointers can lead back to itself, so a pair is assumed to agree while its fields are compared. */
  private agree(wanted: LlvmType, old: LlvmType, assumed: Map<LlvmType, LlvmType>): boolean {
    if (!wanted.text.includes('%')) return wanted.text === old.text;
    if (isNamedStruct(wanted)) {
      const known = this.known.get(wanted) ?? assumed.get(wanted);
      if (known !== undefined) return known === old;
      if (this.taken.has(old) || [...assumed.values()].includes(old)) return false;
      if (wanted.text !== old.text && !(isNumbered(wanted) && isNumbered(old))) return false;
      assumed.set(wanted, old);
    } else if (isNamedStruct(old)) return false;
    const parts = partsOf(old);
    return (
      frameOf(wanted) === frameOf(old) &&
      partsOf(wanted).every((part, index) => this.agree(part, parts[index], assumed))
    );
  }

  private bind(struct: LlvmType, counterpart: LlvmType): void {
    this.known.set(struct, counterpart);
    this.taken.add(counterpart);
    this.takenNames.add(nameIn(counterpart.text));
  }

  private create(struct: StructType): StructType {
    const own = nameIn(struct.text);
    const isTaken = (name: string): boolean =>
      this.takenNames.has(name) ||
      (this.scope === 'module' ? name !== own && this.wanteds.has(name) : this.olds.has(name));
    let name = own;
    for (let count = 0; isTaken(name); count++) name = isNumbered(struct) ? String(count) : `${own}.${count}`;
    const copy = this.types.identified(isNumbered(struct) ? Number(name) : name, undefined, struct.packed);
    this.bind(struct, copy);
    this.created.push(copy);
    return Object.assign(copy, { fields: struct.fields && Object.freeze(struct.fields.map((each) => this.of(each))) });
  }

  private rebuild(type: LlvmType): LlvmType {
    const { types } = this;
    const parts = partsOf(type).map((each) => this.of(each));
    switch (type.kind) {
      case 'pointer':
        return types.pointer(type.addressSpace, parts[0]);
      case 'array':
        return types.array(exactLengthOf(type), parts[0]);
      case 'vector':
        return types.vector(type.length, parts[0], type.scalable);
      case 'struct':
        return types.struct(parts, type.packed);
      case 'function':
        return types.function(parts[0], parts.slice(1), type.variadic);
      default:
        return types.named(type.text) ?? types.target(this.inText(type.text));
    }
  }
}

/** The types of a function's values and attributes that have a numbered struct in them. */
function numberedTypesIn(fn: Operation): LlvmType[] {
  const parts = [fn, ...fn.walk()].flatMap((op) => [...op.attributeList, ...op.results.map(({ type }) => type)]);
  const types = new Set(parts.filter((part) => part instanceof Type));
  return [...types].filter(({ text }) => /%\d/.test(text)) as LlvmType[];
}

function partsOf(type: LlvmType): readonly LlvmType[] {
  if (type.kind === 'pointer') return type.pointee ? [type.pointee] : [];
  if (type.kind === 'array' || type.kind === 'vector') return [type.element];
  if (type.kind === 'function') return [type.returnType, ...type.parameters];
  return type.kind === 'struct' ? (type.fields ?? []) : [];
}

/** All that there is to a type besides its parts and its name. */
function frameOf(type: LlvmType): string {
  switch (type.kind) {
    case 'pointer':
      return `pointer ${type.addressSpace} ${type.pointee === undefined}`;
    case 'array':
      return `array ${type.length}`;
    case 'vector':
      return `vector ${type.length} ${type.scalable}`;
    case 'struct':
      return `struct ${type.fields?.length} ${type.packed}`;
    case 'function':
      return `function ${type.parameters.length} ${type.variadic}`;
    default:
      return type.text;
  }
}
