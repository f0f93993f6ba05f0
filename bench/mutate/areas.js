import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** For each area: the code to mutate, the specs that must notice, and the percentage that they must reach. */
export const AREAS = {
  core: {
    sources: ['lib/stream', 'lib/tracker', 'lib/ir'],
    specs: ['spec/stream', 'spec/tracker', 'spec/ir', 'spec/tracked', 'spec/builder', 'spec/visitor'],
    threshold: 90,
  },
  passes: {
    sources: [
      ...['passes', 'cfg', 'simplify', 'inlining', 'promises', 'scev', 'analysis'].map((name) => `lib/llvm/${name}`),
      'lib/llvm/debug-info.ts',
      'lib/transforms/buckets.ts',
      'lib/transforms/cse.ts',
      'lib/transforms/dce.ts',
    ],
    specs: ['spec/llvm', 'spec/transforms', 'spec/builder'],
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
