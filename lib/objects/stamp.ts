/** A constructor that returns another object makes its subclass put private fields on that one. */
const Adopter = function (target: object) {
  return target;
} as unknown as new (target: object) => object;

/**
 * Keeps an object's proxy in private fields of the object, which no reflection, comparison or clone sees. On a large IR
 * that is much faster than a WeakMap, where each look-up misses the cache.
 */
export class Stamp extends Adopter {
  readonly #owner: object;
  readonly #proxy: object;

  private constructor(raw: object, owner: object, proxy: object) {
    super(raw);
    this.#owner = owner;
    this.#proxy = proxy;
  }

  static read(raw: object, owner: object): object | undefined {
    return #proxy in raw && raw.#owner === owner ? raw.#proxy : undefined;
  }

  /** An object takes one stamp. Says whether this was it. */
  static write(raw: object, owner: object, proxy: object): boolean {
    if (#proxy in raw || !Object.isExtensible(raw)) return false;
    new Stamp(raw, owner, proxy);
    return true;
  }
}

/** The stamps of the proxies that could take none, because they are closed to new properties. */
const sealed = new WeakMap<object, { raw: object; owner: object }>();

/** Keeps a proxy's object in a private field of the proxy. To look for that runs no trap of another library's Proxy. */
export class ProxyStamp extends Adopter {
  readonly #raw: object;
  readonly #owner: object;

  private constructor(proxy: object, raw: object, owner: object) {
    super(proxy);
    this.#owner = owner;
    this.#raw = raw;
  }

  static read(proxy: object): object | undefined {
    return #raw in proxy ? proxy.#raw : sealed.get(proxy)?.raw;
  }

  static ownerOf(proxy: object): object | undefined {
    return #owner in proxy ? proxy.#owner : sealed.get(proxy)?.owner;
  }

  static write(proxy: object, raw: object, owner: object): void {
    if (Object.isExtensible(raw)) new ProxyStamp(proxy, raw, owner);
    else sealed.set(proxy, { raw, owner });
  }
}
