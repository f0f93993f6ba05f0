// Stryker has no sampling of its own. So its instrumenter lists every mutant, and it is then given the ranges of a few.
import { Instrumenter } from '@stryker-mutator/instrumenter';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';

const QUIET = { debug() {}, info() {}, warn: console.warn, isDebugEnabled: () => false };
const LONGEST_EXCERPT = 100;

/** The mutant's range, as Stryker's option `mutate` takes it. */
export function rangeOf({ fileName, location: { start, end } }) {
  return `${fileName}:${start.line + 1}:${start.column}-${end.line + 1}:${end.column}`;
}

/** What tells a mutant from all others in one run. `root` is the folder that holds lib/. */
export function placeOf({ fileName, location, replacement }, root = '.') {
  return `${rangeOf({ fileName: relative(root, fileName), location })} ${replacement}`;
}

/** Every mutant of the files. Its `line` and `change` describe it in a way that outlasts edits elsewhere. */
export async function listMutants(paths) {
  const files = paths.map((name) => ({ name, content: readFileSync(name, 'utf8'), mutate: true }));
  const options = { plugins: null, excludedMutations: [], ignorers: [] };
  const { mutants } = await new Instrumenter(QUIET).instrument(files, options);
  const linesByFile = new Map(files.map(({ name, content }) => [name, content.split('\n')]));
  return mutants.map((mutant) => {
    const { start, end } = mutant.location;
    const lines = linesByFile.get(mutant.fileName).slice(start.line, end.line + 1);
    const upToEnd = [...lines.slice(0, -1), lines.at(-1).slice(0, end.column)].join('\n');
    return {
      ...mutant,
      place: placeOf(mutant),
      where: `${mutant.fileName}:${start.line + 1}:${start.column + 1}`,
      line: lines[0].trim(),
      change: `${excerpt(upToEnd.slice(start.column))} --> ${excerpt(mutant.replacement)}`,
    };
  });
}

/** A uniform sample: the mutants with the lowest hashes. So a seed draws much the same ones after the code is edited. */
export function drawSample(mutants, seed, size) {
  const counts = new Map();
  const hashes = new Map();
  for (const mutant of mutants) {
    const name = [seed, mutant.fileName, mutant.line, mutant.change].join('\n');
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    hashes.set(mutant, createHash('sha256').update(`${name}\n${count}`).digest());
  }
  const drawn = new Set(mutants.toSorted((a, b) => hashes.get(a).compare(hashes.get(b))).slice(0, size));
  return mutants.filter((mutant) => drawn.has(mutant));
}

function excerpt(code) {
  return code.replace(/\s+/g, ' ').slice(0, LONGEST_EXCERPT);
}
