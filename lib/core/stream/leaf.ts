const LEAF = Symbol('leaf');

/** Marks a class whose instances track themselves or are immutable, so that `track` never wraps one. */
export function markLeaf(type: { readonly prototype: object }): void {
  Object.defineProperty(type.prototype, LEAF, { value: true });
}

/** Whether the value's class, or one that it extends, has been given to `markLeaf`. It runs no `has` trap of a Proxy. */
export function isMarkedLeaf(value: object): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype !== null && LEAF in prototype;
}
