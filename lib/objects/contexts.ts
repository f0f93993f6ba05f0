import type { Context } from '../core/stream/context.js';
import type { Membrane } from './raw.js';
import { ProxyStamp } from './stamp.js';

/** For each raw root that has been captured, the latest context that it was captured in. */
export const capturedIn = new WeakMap<object, Context>();

/** Undefined unless it is a proxy from `track`, or a root that has been captured. */
export function contextOf(root: object): Context | undefined {
  if (typeof root !== 'object' || root === null) return undefined;
  return (ProxyStamp.ownerOf(root) as Membrane | undefined)?.context ?? capturedIn.get(root);
}
