import { isNative } from './kinds.js';

/** What a proxy hands out in place of the built-in methods of arrays, of Maps or of Sets. */
export class StandIns {
  private readonly byMethod = new WeakMap<object, unknown>();
  private readonly byName = new Map<string, unknown>();

  constructor(
    private readonly prototype: object,
    methods: object,
  ) {
    for (const [name, standIn] of Object.entries(methods)) {
      const method = Reflect.get(prototype, name) as object | undefined;
      if (method === undefined) continue;
      this.byMethod.set(method, standIn);
      this.byName.set(name, standIn);
    }
  }

  /** What reading `key` gives, if `raw` has the function `method` there. */
  for(raw: object, key: PropertyKey, method: { readonly name: string }): unknown {
    const known = this.byMethod.get(method);
    if (known !== undefined) return known;
    if (Object.hasOwn(raw, key) || Object.prototype.isPrototypeOf.call(this.prototype, raw)) return method;
    // Another realm has built-in methods of its own.
    const standIn = (isNative(method) ? this.byName.get(method.name) : undefined) ?? method;
    this.byMethod.set(method, standIn);
    return standIn;
  }
}
