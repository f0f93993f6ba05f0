// `npm run docs` builds the reference pages in reference/. A warning fails it, such as that of a type that is not exported.
import { readFileSync } from 'node:fs';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const outputs = Object.values(exports).flatMap((entry) => entry.default ?? []);

export default {
  entryPoints: outputs.map((path) => path.replace('dist/', 'lib/').replace(/js$/, 'ts')),
  out: 'reference',
  readme: 'none',
  includeVersion: true,
  excludeInternal: true,
  excludeExternals: true,
  // The sources are not in the package, and `npm run typecheck` checks them.
  disableSources: true,
  skipErrorChecking: true,
  treatWarningsAsErrors: true,
};
