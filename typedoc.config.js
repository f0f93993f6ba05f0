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
  // These only work out the types of a dialect from its table, or spell out one parameter. No program needs to name them.
  // prettier-ignore
  intentionallyNotExported: [
    'AttributeRule', 'Behaviour', 'Cases', 'Constructor', 'Data', 'Fields', 'FunctionFields', 'IrOf', 'PartOf', 'RegionRule',
    'RoleParts', 'ShapeOf', 'SuccessorsOf', 'ValueRule',
  ],
  // The sources are not in the package, and `npm run typecheck` checks them.
  disableSources: true,
  skipErrorChecking: true,
  treatWarningsAsErrors: true,
};
