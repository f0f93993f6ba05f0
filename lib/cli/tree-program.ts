import type { Context } from '../core/stream/context.js';
import type { Language } from '../ir/language/language.js';
import { track } from '../objects/track.js';
import type { AnyProgram } from './input.js';

/** The program of a language that does not make its own: the tree is tracked, and is the only unit. */
export function treeProgram(language: Language, root: unknown, context: Context): AnyProgram {
  const tree = track(context, root as object);
  return { context, root: tree, units: () => [tree], print: (unit) => language.print(unit) };
}
