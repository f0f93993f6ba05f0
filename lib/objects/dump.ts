import { catchUp } from './backlog.js';
import { assertCaptureOptions, ignoredKeysOf, type CaptureOptions } from './capture/options.js';
import { kindOf } from './kinds.js';
import { untrack } from './raw.js';

/** The paths in a long chain of objects are cut to their end. */
const MAX_PATH = 200;

/**
 * One line for each value that can be reached from `root`, such as `root.blocks[0].label = "entry"`. The root is a proxy
 * from `track`, or a raw object with the options that `capture` gets. As `checkReverts: () => dump(program)`, it names a
 * write that was not recorded. It runs no getter.
 */
export function dump(root: object, options: CaptureOptions = {}): string {
  const lines: string[] = [];
  forEachReachable(root, (path, value, first) => lines.push(`${path} = ${first ?? show(value)}\n`), options);
  return lines.join('');
}

/** @internal The shortest way from the root to an object, for a message. */
export function pathOf(raw: object, root: object, options?: CaptureOptions): string {
  let found: string | undefined;
  const visit = (path: string, value: unknown): void => {
    if (untrack(value) === raw) found ??= path;
  };
  forEachReachable(root, visit, options);
  return found ?? '(an object that is not in the tree)';
}

/** @internal Visits breadth first. `firstPath` is set for an object that has been visited already. */
export function forEachReachable(
  root: object,
  visit: (path: string, value: unknown, firstPath: string | undefined) => void,
  options: CaptureOptions = {},
): void {
  if (typeof root !== 'object' || root === null || kindOf(untrack(root)) === undefined)
    throw new TypeError('expected a proxy from track(), or an object that capture() takes');
  assertCaptureOptions('dump()', options);
  const ignoredKeys = ignoredKeysOf(options);
  const paths = new Map<unknown, string>();
  const pending: (readonly [object, string])[] = [];
  const meet = (holder: object | null, path: string, value: unknown): void => {
    const raw = untrack(value);
    visit(path, value, paths.get(raw));
    if (typeof value !== 'object' || value === null || paths.has(raw) || !isEntered(holder, value)) return;
    if (holder !== null && options.ignore?.(raw as object)) return;
    const shortPath = path.length > MAX_PATH ? `...${path.slice(-MAX_PATH)}` : path;
    paths.set(raw, shortPath);
    pending.push([value, shortPath]);
  };

  meet(null, 'root', root);
  for (const [node, path] of pending) {
    catchUp(untrack(node));
    const kind = kindOf(untrack(node));
    if (kind === 'map' || kind === 'set') {
      Array.from((node as Map<unknown, unknown>).entries()).forEach(([key, value], index) => {
        meet(node, `${path}.keys()[${index}]`, key);
        if (kind === 'set') return;
        meet(node, typeof key === 'object' ? `${path}.values()[${index}]` : `${path}.get(${show(key)})`, value);
      });
    }
    for (const key of Reflect.ownKeys(node)) {
      const { get, value } = Object.getOwnPropertyDescriptor(node, key)!;
      if (get !== undefined) continue;
      if (ignoredKeys.includes(key)) visit(path + accessorOf(node, key), value, undefined);
      else meet(node, path + accessorOf(node, key), value);
    }
  }
}

/** A raw object that a proxy hands out is a leaf. A frozen one is entered all the same, since writes in it go unseen. */
function isEntered(holder: object | null, value: object): boolean {
  if (untrack(value) !== value) return true;
  const isBehindProxy = untrack(holder) !== holder;
  return kindOf(value) !== undefined && (!isBehindProxy || Object.isFrozen(value));
}

/** @internal */
export function accessorOf(node: object, key: PropertyKey): string {
  if (typeof key === 'string' && /^[a-z_$][\w$]*$/i.test(key)) return `.${key}`;
  return `[${Array.isArray(node) ? String(key) : show(key)}]`;
}

function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return `<function ${value.name}>`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  return `<${(Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? 'Object'}>`;
}
