import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const filesDirectlyIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `${folder}/${name}`);

/** For each area: the code to mutate, the specs that must notice, and the percentage that they must reach. */
export const AREAS = {
  core: {
    sources: ['lib/core', 'lib/ir/changes', ...filesDirectlyIn('lib/ir')],
    specs: ['spec/core', 'spec/ir', 'spec/objects'],
    threshold: 90,
  },
  passes: {
    sources: [
      ...['passes', 'cfg', 'simplify', 'inlining', 'promises', 'scev', 'analysis'].map((name) => `lib/llvm/${name}`),
      'lib/llvm/debug-info.ts',
      'lib/ir/passes/buckets.ts',
      'lib/ir/passes/cse.ts',
      'lib/ir/passes/dce.ts',
    ],
    specs: ['spec/llvm', 'spec/ir/passes', 'spec/ir/builder.spec.ts'],
    // This one runs the built command, which has no mutants.
    skip: ['vectorize-stores.spec'],
    threshold: 85,
  },
};

/** The files with this ending among the paths, and in the folders among them. */
export function filesIn(paths, ending) {
  const expand = (path) =>
    statSync(path).isDirectory() ? readdirSync(path, { recursive: true }).map((name) => join(path, name)) : [path];
  return paths
    .flatMap(expand)
    .filter((path) => path.endsWith(ending))
    .sort();
}
