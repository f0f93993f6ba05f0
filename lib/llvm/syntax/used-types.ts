import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../ir/attributes.js';
import type { StructType } from '../ir/types.js';
import { spellName, unescape } from './strings.js';

/** Text that is kept as it was written may have quotes that a name does not need, or lack some that we print. */
function usualSpelling(name: string): string {
  return /^%(\d+|[-a-zA-Z._][-\w.]*)$/.test(name) ? name : `%${spellName(unescape(name.slice(1).replaceAll('"', '')))}`;
}

/** Strings are matched too, so that a `%` in one is not taken for the start of a name. */
const NAME_OR_STRING = /%?"[^"]*"|%[-\w$.]+/g;

function namesIn(text: string): string[] {
  const tokens = [...new Set(text.match(NAME_OR_STRING))];
  return tokens.filter((token) => token.startsWith('%')).map(usualSpelling);
}

/** A module's list of types is immutable, so it is indexed once. */
const typesByName = new WeakMap<readonly StructType[], Map<string, StructType>>();

/** The module's named structs that `text` needs. Attributes name types in text, so text is what is searched. */
export function typesUsedBy(text: string, module: Operation): StructType[] {
  const types = attributeOf(module, 'types') ?? [];
  const byName = typesByName.get(types) ?? new Map(types.map((type) => [type.text, type]));
  typesByName.set(types, byName);
  const used = new Set(namesIn(text.replace(/^%\S.* = type [<{o].*$/gm, '')));
  for (const name of used) for (const inner of namesInFields(byName.get(name)?.fields)) used.add(inner);
  return types.filter((type) => used.has(type.text));
}

const namesByFields = new WeakMap<object, readonly string[]>();

function namesInFields(fields: StructType['fields']): readonly string[] {
  if (!fields) return [];
  if (!namesByFields.has(fields)) namesByFields.set(fields, namesIn(fields.join()));
  return namesByFields.get(fields)!;
}
