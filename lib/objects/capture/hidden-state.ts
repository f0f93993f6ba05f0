/* Objects of which it can be told that they keep state where no capture can see it. */
import jsTokens from 'js-tokens';
import { builtInBaseOf, type Kind } from '../kinds.js';

/** What these built-in classes hold is either fixed, or compared by `contentsOf`. The rest, such as WeakMap, can change unseen. */
// prettier-ignore
const OPEN_BUILT_INS: ReadonlySet<string> = new Set([
  'Number', 'String', 'Boolean', 'BigInt', 'Symbol', 'Promise', 'WeakRef', 'TextEncoder', 'TextDecoder', 'Collator', 'Locale',
  'PluralRules', 'Segmenter', 'DateTimeFormat', 'DurationFormat', 'ListFormat', 'NumberFormat', 'RelativeTimeFormat',
]);
/** For older engines, TypeScript, esbuild, Babel and swc turn an access to a private field into a call of one of these. */
const LOWERED_ACCESS =
  /(classPrivateField[GS]et\d?|__private[GS]et|class_private_field_[gs]et)\)?\((?:[\w$]+, ?)?this\b/;
const NOT_CODE = new Set(['WhiteSpace', 'LineTerminatorSequence', 'SingleLineComment', 'MultiLineComment']);
/** A private name after one of these, or before one of the next, declares no field of an instance. */
const BEFORE_NO_FIELD: ReadonlySet<string> = new Set(['static', '.', '?.']);
const AFTER_NO_FIELD: ReadonlySet<string> = new Set(['(', 'in']);

const privacyByPrototype = new WeakMap<object, boolean>();

/** What a capture cannot see of an object of this kind, as a phrase for a message. Most objects have nothing of the sort. */
export function hiddenStateOf(raw: object, kind: Kind | undefined): string | undefined {
  const prototype = Object.getPrototypeOf(raw) as object | null;
  if (prototype === Object.prototype || prototype === Array.prototype || prototype === null) return undefined;
  if (kind === undefined) return OPEN_BUILT_INS.has(builtInBaseOf(prototype)) ? undefined : 'the inside';
  if (hasPrivateFields(prototype)) return 'the #private fields';
  const isProxyOfCollection = kind === 'object' && ['Map', 'Set'].includes(builtInBaseOf(prototype));
  return isProxyOfCollection ? 'the entries behind a Proxy' : undefined;
}

/** The name of an object's class, or of the nearest one that it extends and that has a name. */
export function classNameOf(raw: object): string {
  for (let each: unknown = Object.getPrototypeOf(raw); each !== null; each = Object.getPrototypeOf(each)) {
    const name = classOf(each as object)?.name;
    if (typeof name === 'string' && name !== '') return name;
  }
  return 'Object';
}

function classOf(prototype: object): { readonly name: unknown } | undefined {
  const type: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof type === 'function' ? type : undefined;
}

function hasPrivateFields(prototype: object | null): boolean {
  if (prototype === null) return false;
  if (!privacyByPrototype.has(prototype)) {
    const type = classOf(prototype);
    const source = type === undefined ? '' : Function.prototype.toString.call(type);
    const hasOwn = LOWERED_ACCESS.test(source) || declaresPrivateField(source);
    privacyByPrototype.set(prototype, hasOwn || hasPrivateFields(Object.getPrototypeOf(prototype) as object | null));
  }
  return privacyByPrototype.get(prototype)!;
}

/** A private method holds no state, and a static field is no part of an instance. Inner classes speak for themselves. */
function declaresPrivateField(classSource: string): boolean {
  if (!classSource.startsWith('class') || !classSource.includes('#')) return false;
  const tokens = [...jsTokens(classSource)].filter(({ type }) => !NOT_CODE.has(type));
  let depth = 0;
  for (const [at, { type, value }] of tokens.entries()) {
    if (type === 'Punctuator' && value === '{') depth++;
    if (type === 'Punctuator' && value === '}') depth--;
    if (type !== 'PrivateIdentifier' || depth !== 1) continue;
    if (!BEFORE_NO_FIELD.has(tokens[at - 1].value) && !AFTER_NO_FIELD.has(tokens[at + 1].value)) return true;
  }
  return false;
}
