/* The address spaces of functions (`P`), allocas (`A`) and globals (`G`), where the text does not name one. */
import type { Operation } from '../../ir/operation.js';
import { LayoutString } from './layout-string.js';

/** A module without a layout gets that of its triple. These are the parts of those layouts that name such a space. */
const SPACES_BY_TRIPLE: readonly (readonly [RegExp, string])[] = [
  [/^avr\b/, 'P1'],
  [/^(amdgcn|r600)\b/, 'A5-G1'],
  [/^spirv64[\w.]*-amd-amdhsa/, 'G1-P4'],
  [/^spirv64[\w.]*-intel/, 'G1-P9'],
  [/^(spir|spir64|spirv(32|64)[\w.]*)\b/, 'G1'],
  [/^spirv/, 'G10'],
];

/** Marks a function or a call that has spelt out the space which its triple implies, so that it is printed as it was. */
export const SPELT_SPACE = 'spelling.addrspace';

const createCache = (): Map<string, ReadonlyMap<string, number>> => new Map();

/** A module's address spaces by name. */
export function spacesOf(module: Operation | undefined): ReadonlyMap<string, number> {
  const given = module?.attribute('dataLayout') as string | undefined;
  const text = given || spacesOfTriple(String(module?.attribute('triple')));
  const cache = module?.context.store(createCache) ?? createCache();
  if (!cache.has(text)) cache.set(text, new LayoutString(text).spaces);
  return cache.get(text)!;
}

function spacesOfTriple(triple: string): string {
  return SPACES_BY_TRIPLE.find(([pattern]) => pattern.test(triple))?.[1] ?? '';
}

/** Whether the module leaves it to its triple that functions are not in space 0. */
export function impliesCodeSpace(module: Operation | undefined): boolean {
  return !module?.attribute('dataLayout') && spacesOf(module).get('P') !== 0;
}
