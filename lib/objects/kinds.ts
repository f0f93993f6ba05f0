/* What kind of container an object is. Nothing here compares with this realm's classes, since jest has a realm of its own. */
import { isMarkedLeaf } from '../core/stream/leaf.js';

export type Kind = 'object' | 'array' | 'map' | 'set';

/** For each prototype, the name of the most basic built-in class that it derives from. */
const builtInBases = new WeakMap<object, string>();

/** Undefined for a leaf: an object of this package, or one that keeps its state out of sight, as a Date does. */
export function kindOf(value: object): Kind | undefined {
  if (Array.isArray(value)) return 'array';
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype || prototype === null) return 'object';
  if (isMarkedLeaf(value)) return undefined;
  const base = builtInBaseOf(prototype);
  if (base === 'Object') return 'object';
  if (base === 'Map') return accepts(Map.prototype.has, value) ? 'map' : 'object';
  if (base === 'Set') return accepts(Set.prototype.has, value) ? 'set' : 'object';
  return Object.prototype.toString.call(value) === '[object Object]' ? 'object' : undefined;
}

/** The name of the most basic built-in class that a prototype derives from, such as `Object` or `WeakMap`. */
export function builtInBaseOf(prototype: object): string {
  return builtInBases.get(prototype) ?? findBuiltInBase(prototype);
}

/** Whether it is a Proxy. The language has no way to tell, so in a browser none is known for one. */
export const isProxy: (value: object) => boolean =
  globalThis.process?.getBuiltinModule?.('node:util').types.isProxy ?? (() => false);

/** Whether it is one of the engine's own functions. A bound function's text has no name. */
export function isNative(value: unknown): boolean {
  return typeof value === 'function' && /^function \w+\(\) \{\s*\[native code\]/.test(Function.toString.call(value));
}

function findBuiltInBase(prototype: object): string {
  let base = 'Object';
  for (let each: object | null = prototype; each !== null; each = Object.getPrototypeOf(each) as object | null) {
    const name = builtInName(each);
    if (name !== undefined && name !== 'Object') base = name;
  }
  builtInBases.set(prototype, base);
  return base;
}

function builtInName(prototype: object): string | undefined {
  const own = (key: string): unknown => Object.getOwnPropertyDescriptor(prototype, key)?.value;
  if (isNative(own('next'))) return 'Iterator';
  const type = own('constructor');
  if (typeof type !== 'function') return undefined;
  // Node.js writes some of the platform's classes, such as URL, in JavaScript.
  const isOfPlatform = Object.hasOwn(prototype, Symbol.toStringTag) && Reflect.get(globalThis, type.name) === type;
  return isOfPlatform || isNative(type) ? type.name : undefined;
}

/** A Proxy of a Map has its prototype, but the built-in methods refuse it. */
function accepts(method: (key: unknown) => boolean, value: object): boolean {
  try {
    method.call(value, undefined);
    return true;
  } catch {
    return false;
  }
}
