import { checkOptions } from '../core/options.js';
import { Context } from '../core/stream/context.js';
import { EditError } from '../core/stream/edit-error.js';
import { ArrayHandler } from './array-handler.js';
import { MAP_ENTRIES, SET_ENTRIES, WEAK_MAP_ENTRIES, WEAK_SET_ENTRIES } from './collection-entries.js';
import { CollectionHandler } from './collection-handler.js';
import { isOrdinary } from './entries.js';
import { builtInBaseOf, isProxy, kindOf } from './kinds.js';
import { ForeignHandler, ObjectHandler, PlainHandler, RecordHandler } from './object-handler.js';
import { untrack, type Membrane } from './raw.js';
import { ProxyStamp, Stamp } from './stamp.js';

/** Options of `track`. */
export interface TrackOptions {
  /**
   * Names objects that are to stay as they are, such as interned types and instances with `#private` fields. It holds
   * for the whole context from then on, and is asked once for each object, when that is first read.
   */
  readonly ignore?: (value: object) => boolean;
}

/**
 * A proxy through which writes to objects, arrays, Maps and Sets, also weak ones and however deep, are changes of
 * `context`. Each object has one proxy, so tracking it again gives the same one. Frozen objects, functions, other built-in
 * objects and this package's own are leaves. A write through a raw reference is not seen.
 */
export function track<T extends object>(context: Context, root: T, options: TrackOptions = {}): T {
  checkOptions('track()', options, ['ignore']);
  const { ignore } = options;
  if (!(context instanceof Context) || typeof root !== 'object' || root === null)
    throw new TypeError('track() takes a context and an object');
  const proxies = context.store(createProxies);
  if (ignore !== undefined) proxies.ignores.add(ignore);
  return proxies.wrap(proxies.unwrap(root));
}

/** The one membrane of a context. */
export function membraneOf(context: Context): Membrane {
  return context.store(createProxies);
}

const createProxies = (context: Context): Proxies => new Proxies(context);

class Proxies implements Membrane {
  divert: Membrane['divert'] = null;
  readonly ignores = new Set<(value: object) => boolean>();
  /** What `wrap` gives for each object that bears no stamp of ours: a leaf, or one that could not take the stamp. */
  private readonly known = new WeakMap<object, object>();
  private readonly plain = ownTraps(new PlainHandler(this));
  private readonly record = ownTraps(new RecordHandler(this));
  private readonly careful = ownTraps(new ObjectHandler(this));
  private readonly foreign = ownTraps(new ForeignHandler(this));
  private readonly array = ownTraps(new ArrayHandler(this));
  private readonly map = ownTraps(new CollectionHandler(this, MAP_ENTRIES));
  private readonly set = ownTraps(new CollectionHandler(this, SET_ENTRIES));
  private readonly weakMap = ownTraps(new CollectionHandler(this, WEAK_MAP_ENTRIES));
  private readonly weakSet = ownTraps(new CollectionHandler(this, WEAK_SET_ENTRIES));

  constructor(readonly context: Context) {}

  wrap<T>(value: T): T {
    if (typeof value !== 'object' || value === null) return value;
    return (Stamp.read(value, this) ?? this.known.get(value) ?? this.meet(value)) as T;
  }

  unwrap<T>(value: T): T {
    const raw = untrack(value);
    if (typeof value !== 'object' || raw === value) return raw;
    const ownProxy = Stamp.read(raw as object, this) ?? this.known.get(raw as object);
    if (ownProxy === value) return raw;
    throw new EditError('foreign-context', 'this object is tracked by another context');
  }

  private meet(value: object): object {
    if (untrack(value) !== value) return value;
    const handler = this.isLeaf(value) ? undefined : this.handlerFor(value);
    if (handler === undefined) {
      this.known.set(value, value);
      return value;
    }
    const proxy = new Proxy(value, handler);
    ProxyStamp.write(proxy, value, this);
    const isStamped = Stamp.write(value, this, proxy);
    if (!isStamped) this.known.set(value, proxy);
    return proxy;
  }

  private isLeaf(value: object): boolean {
    if (Object.isFrozen(value)) return true;
    for (const ignore of this.ignores) if (ignore(value)) return true;
    return false;
  }

  private handlerFor(value: object): ProxyHandler<object> | undefined {
    const kind = kindOf(value);
    if (kind === undefined) return this.weakHandlerFor(value);
    if (kind !== 'object') return this[kind];
    if (isProxy(value)) return this.foreign;
    if (!Reflect.ownKeys(value).every((key) => isOrdinary(Object.getOwnPropertyDescriptor(value, key))))
      return this.careful;
    return Object.getPrototypeOf(value) === Object.prototype ? this.record : this.plain;
  }

  private weakHandlerFor(value: object): ProxyHandler<object> | undefined {
    const base = builtInBaseOf(Object.getPrototypeOf(value) as object);
    if (base === 'WeakMap') return this.weakMap;
    return base === 'WeakSet' ? this.weakSet : undefined;
  }
}

/** The engine looks each trap up on every access, and finds an own property sooner. */
function ownTraps<Raw extends object>(handler: ObjectHandler<Raw>): ProxyHandler<object> {
  return Object.assign(handler, { get: handler.get, set: handler.set }) as ProxyHandler<object>;
}
