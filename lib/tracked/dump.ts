import { isMarkedLeaf } from '../stream/leaf.js';
import { untrack } from './raw.js';

/** The paths in a long chain of objects are cut to their end. */
const MAX_PATH = 200;

/**
 * One line for each value that can be reached through a proxy from `track`, such as `root.blocks[0].label = "entry"`.
 * As `checkReverts: () => dump(program)`, it names a write that bypassed the proxy.
 */
export function dump(root: object): string {
  const lines: string[] = [];
  forEachReachable(root, (path, value, firstPath) => lines.push(`${path} = ${firstPath ?? show(value)}\n`));
  return lines.join('');
}

/** @internal Visits breadth first. `firstPath` is set for an object that has been visited already. */
export function forEachReachable(
  root: object,
  visit: (path: string, value: unknown, firstPath: string | undefined) => void,
): void {
  if (untrack(root) === root) throw new TypeError('expected a proxy from track()');
  const paths = new Map<unknown, string>();
  const pending: (readonly [object, string])[] = [];
  /** What a frozen object holds is handed out raw, so that is where writes go unseen. */
  const meetIn =
    (holder: object | null) =>
    (path: string, value: unknown): void => {
      const raw = untrack(value);
      visit(path, value, paths.get(raw));
      if (typeof value !== 'object' || value === null || paths.has(raw)) return;
      const isBehindFrozen = Object.isFrozen(value) || untrack(holder) === holder;
      if (raw === value && !(isBehindFrozen && isData(value))) return;
      paths.set(raw, path.length > MAX_PATH ? `...${path.slice(-MAX_PATH)}` : path);
      pending.push([value, paths.get(raw)!]);
    };
  meetIn(null)('root', root);
  for (const [node, path] of pending) {
    const meet = meetIn(node);
    if (node instanceof Map || node instanceof Set) {
      [...node.entries()].forEach(([key, value], index) => {
        meet(`${path}.keys()[${index}]`, key);
        if (node instanceof Map)
          meet(typeof key === 'object' ? `${path}.values()[${index}]` : `${path}.get(${show(key)})`, value);
      });
    }
    for (const key of Reflect.ownKeys(node)) {
      if (Object.getOwnPropertyDescriptor(node, key)?.get) continue;
      const step =
        typeof key === 'string' && /^[a-z_$][\w$]*$/i.test(key)
          ? `.${key}`
          : `[${Array.isArray(node) ? String(key) : show(key)}]`;
      meet(path + step, Reflect.get(node, key));
    }
  }
}

function isData(value: object): boolean {
  return !isMarkedLeaf(value) && /^\[object (Object|Array|Map|Set)\]$/.test(Object.prototype.toString.call(value));
}

function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return `<function ${value.name}>`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  return `<${(Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? 'Object'}>`;
}
