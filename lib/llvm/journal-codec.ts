import type { AttributeValue } from '../ir/attributes.js';
import { count, list, text } from '../ir/journal/decoder.js';
import type { Entry, JournalCodec, Json } from '../ir/journal/format.js';
import type { Operation } from '../ir/operation.js';
import { Type } from '../ir/type.js';
import { Usable } from '../ir/usable.js';
import { attributeOf } from './ir/attributes.js';
import { Constants, LlvmConstant, type ConstantForm, type ConstantPart } from './ir/constants.js';
import { llvm } from './ir/dialect.js';
import { AttributeGroup, MetadataNode } from './ir/metadata.js';
import { Types, type LlvmType, type StructType } from './ir/types.js';
import { print } from './syntax/print.js';
import { exactLengthOf, isNamedStruct, structNameIn } from './syntax/type-text.js';

type Refer = (part: object) => number;

const isNamed = (object: object): boolean => object instanceof Type && isNamedStruct(object as LlvmType);

/** For `JournalWriter` and `replayJournal`. */
export const journalCodec: JournalCodec = {
  dialect: llvm,
  print: (module) => print(module),
  objectsOf,

  encode(object, refer) {
    if (object instanceof MetadataNode) return ['new-metadata', object.number ?? null];
    if (object instanceof AttributeGroup) return ['new-attributes', object.number ?? null, object._attributes];
    if (!(object instanceof LlvmConstant)) return encodeType(object as LlvmType, refer);
    const type = refer(object.type);
    const parts = object._parts.map((part) => (typeof part === 'string' ? part : refer(part)));
    return ['new-constant', type, object.form, parts];
  },

  encodeBody(object, refer) {
    if (isNamed(object)) return (object as StructType).fields?.map(refer);
    if (!(object instanceof MetadataNode)) return undefined;
    // A number is wrapped in a list, to tell it from a reference.
    return object._parts.map((part) => {
      if (typeof part === 'object') return refer(part);
      return typeof part === 'number' ? [part] : part;
    });
  },

  decode(entry, find, context) {
    const [tag, first, second, third] = entry;
    const number = (): number | undefined => (first === null ? undefined : count(first));
    if (tag === 'new-metadata') return Object.assign(new MetadataNode(context, number()), { _parts: ['!{}'] });
    if (tag === 'new-attributes')
      return Object.assign(new AttributeGroup(context, number()), { _attributes: list(second).map(text) });
    if (tag !== 'new-constant')
      return decodeType(entry, (id) => ofClass(find(id), Type) as LlvmType, Types.of(context));
    const type = ofClass(find(first), Type) as LlvmType;
    const constants = Constants.of(context);
    const parts = list(third).map((part) =>
      typeof part === 'string' ? part : (ofClass(find(part), Usable, MetadataNode) as ConstantPart),
    );
    if (second !== 'integer' || type.kind !== 'integer')
      return constants.compose(type, text(second) as ConstantForm, parts);
    const digits = parts[0] as string;
    const isBoolean = digits === 'true' || digits === 'false';
    return constants.integer(type, isBoolean ? Number(digits === 'true') : BigInt(digits));
  },

  decodeBody(object, body, find) {
    if (isNamed(object)) {
      Object.assign(object, { fields: list(body).map((id) => ofClass(find(id), Type)) });
      return;
    }
    const parts = list(body);
    // A node starts with text, which says its kind.
    text(parts[0]);
    (ofClass(object, MetadataNode) as MetadataNode)._parts = parts.map((part) => {
      if (typeof part === 'string') return part;
      return Array.isArray(part) ? count(part[0] as Json) : (ofClass(find(part), MetadataNode) as MetadataNode);
    });
  },
};

function ofClass(object: object, ...classes: (abstract new (...args: never[]) => object)[]): object {
  if (classes.some((each) => object instanceof each)) return object;
  throw new Error(`${String(object)} cannot stand there`);
}

/** Named structs, attribute groups and metadata: those in the module's tables, and then nodes written in place. */
function objectsOf(module: Operation): object[] {
  const found = new Set<object>();
  const add = (value: AttributeValue | ConstantPart): void => {
    if (Array.isArray(value)) value.forEach(add);
    else if (value instanceof MetadataNode || value instanceof AttributeGroup) found.add(value);
  };
  for (const type of attributeOf(module, 'types') ?? []) found.add(type);
  for (const table of ['attributeGroups', 'metadata']) add(module.attribute(table) ?? []);
  for (const op of [module, ...module.walk()]) {
    op.attributeList.forEach(add);
    for (const operand of op.operands)
      if (operand instanceof LlvmConstant && operand.form === 'metadata') operand._parts.forEach(add);
  }
  return [...found];
}

function encodeType(type: LlvmType, refer: Refer): Entry {
  switch (type.kind) {
    case 'pointer':
      return ['new-pointer', type.addressSpace, type.pointee ? refer(type.pointee) : null];
    case 'array':
      return ['new-array', String(exactLengthOf(type)), refer(type.element)];
    case 'vector':
      return ['new-vector', type.length, refer(type.element), type.scalable];
    case 'function':
      return ['new-signature', refer(type.returnType), type.parameters.map(refer), type.variadic];
    case 'struct':
      return isNamedStruct(type)
        ? ['new-named-struct', type.text, type.packed]
        : ['new-struct', type.fields!.map(refer), type.packed];
    default:
      return ['new-type', type.text];
  }
}

function decodeType(
  [tag, first, second, third]: Entry,
  find: (id: Json) => LlvmType,
  types: Types,
): LlvmType | undefined {
  switch (tag) {
    case 'new-type':
      return text(first).startsWith('target(') ? types.target(text(first)) : types.named(text(first));
    case 'new-named-struct':
      return types.identified(structNameIn(text(first)), undefined, second === true);
    case 'new-pointer':
      return types.pointer(count(first), second === null ? undefined : find(second));
    case 'new-array':
      return types.array(BigInt(text(first)), find(second));
    case 'new-vector':
      return types.vector(count(first), find(second), third === true);
    case 'new-signature':
      return types.function(find(first), list(second).map(find), third === true);
    default:
      return tag === 'new-struct' ? types.struct(list(first).map(find), second === true) : undefined;
  }
}
