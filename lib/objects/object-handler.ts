import { EditError } from '../core/stream/edit-error.js';
import { catchUp } from './backlog.js';
import { ABSENT, isOrdinary, PROPERTIES, type Properties } from './entries.js';
import { writeEntry } from './entry-change.js';
import type { Membrane } from './raw.js';

function irreversible(what: string): never {
  throw new EditError('invalid-argument', `cannot track ${what}, since it could not be taken back`);
}

/** The language forbids a proxy to give anything but the raw value for a property that can never change. */
function isConstant(descriptor: PropertyDescriptor | undefined): boolean {
  return descriptor?.writable === false && !descriptor.configurable;
}

/** The traps for any object. The other handlers add what their kind needs. */
export class ObjectHandler<Raw extends object> implements ProxyHandler<Raw> {
  constructor(protected readonly membrane: Membrane) {}

  get(raw: Raw, key: PropertyKey, receiver: unknown): unknown {
    const value: unknown = Reflect.get(raw, key, receiver);
    if (typeof value !== 'object' || value === null) return value;
    return isConstant(Object.getOwnPropertyDescriptor(raw, key)) ? value : this.handOut(raw, key, value);
  }

  getOwnPropertyDescriptor(raw: Raw, key: PropertyKey): PropertyDescriptor | undefined {
    const descriptor = Object.getOwnPropertyDescriptor(raw, key);
    if (typeof descriptor?.value === 'object' && !isConstant(descriptor))
      descriptor.value = this.membrane.wrap(descriptor.value);
    return descriptor;
  }

  set(raw: Raw, key: PropertyKey, value: unknown, receiver: unknown): boolean {
    // The language then runs a setter on the proxy, or comes to `defineProperty`.
    return Reflect.set(raw, key, value, receiver);
  }

  defineProperty(raw: Raw, key: PropertyKey, descriptor: PropertyDescriptor): boolean {
    const current = Object.getOwnPropertyDescriptor(raw, key);
    if (current === undefined && !Object.isExtensible(raw)) return false;
    const onlyAssigns = current?.writable && Object.keys(descriptor).join() === 'value';
    const wasOrdinary = current === undefined || isOrdinary(current);
    const staysOrdinary = wasOrdinary && isOrdinary({ ...current, ...descriptor });
    if (!onlyAssigns && !staysOrdinary) {
      irreversible(`a property '${String(key)}' that is read-only, hidden or an accessor`);
    }
    this.assign(raw, key, 'value' in descriptor ? descriptor.value : current?.value);
    return true;
  }

  deleteProperty(raw: Raw, key: PropertyKey): boolean {
    const current = Object.getOwnPropertyDescriptor(raw, key);
    if (current === undefined) return true;
    if (!current.configurable) return false;
    if (!isOrdinary(current) || !Object.isExtensible(raw)) irreversible(`deleting the property '${String(key)}'`);
    this.assign(raw, key, ABSENT);
    return true;
  }

  ownKeys(raw: Raw): (string | symbol)[] {
    catchUp(raw);
    return Reflect.ownKeys(raw);
  }

  preventExtensions(): boolean {
    return irreversible('freezing or sealing an object');
  }

  setPrototypeOf(): boolean {
    return irreversible('a new prototype');
  }

  /** A prototype is handed out raw, but data from JSON can have a property of its own that is called `__proto__`. */
  protected handOut(raw: Raw, key: PropertyKey, value: unknown): unknown {
    return key === '__proto__' && !Object.hasOwn(raw, key) ? value : this.membrane.wrap(value);
  }

  protected assign(raw: Raw, key: PropertyKey, value: unknown): void {
    writeEntry(this.membrane, PROPERTIES, raw as Properties, key, this.membrane.unwrap(value));
  }
}

/** For an object whose own properties are all ordinary, which most are. It needs no descriptors. */
export class PlainHandler extends ObjectHandler<Properties> {
  override get(raw: Properties, key: PropertyKey, receiver: unknown): unknown {
    const value: unknown = Reflect.get(raw, key, receiver);
    return typeof value === 'object' ? this.handOut(raw, key, value) : value;
  }

  override set(raw: Properties, key: PropertyKey, value: unknown, receiver: unknown): boolean {
    if (!Object.hasOwn(raw, key) || receiver !== this.membrane.wrap(raw)) return super.set(raw, key, value, receiver);
    this.assign(raw, key, value);
    return true;
  }
}

/** For such an object without a class. It has no getter that would need the proxy as `this`, so a plain read will do. */
export class RecordHandler extends PlainHandler {
  override get(raw: Properties, key: PropertyKey): unknown {
    const value = raw[key];
    return typeof value === 'object' ? this.handOut(raw, key, value) : value;
  }
}

/** For another library's Proxy. Its `set` trap may write where none of ours is reached, so the assignment itself is recorded. */
export class ForeignHandler extends ObjectHandler<Properties> {
  override set(raw: Properties, key: PropertyKey, value: unknown): boolean {
    if (key in raw && !Object.hasOwn(raw, key))
      irreversible(`a write to '${String(key)}', which another library's Proxy inherits`);
    this.assign(raw, key, value);
    return true;
  }
}
