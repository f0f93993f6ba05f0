// Writes a report of each entry's public API to docs/api/. With --check, fails if one differs from what is there.
// Either way, it fails if a public name or member has no doc comment, or has the type `any`.
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import ts from 'typescript';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.entries(exports)
  .filter(([, { types }]) => types)
  .map(([path, { types }]) => ({ name: path === '.' ? 'core' : path.slice(2), types: resolve(types) }));
const scratch = mkdtempSync(join(tmpdir(), 'rewind-ir-api-'));

function configOf({ name, types }) {
  const compilerOptions = { module: 'nodenext', lib: ['es2023', 'esnext.disposable'], types: [], skipLibCheck: true };
  return ExtractorConfig.prepare({
    packageJsonFullPath: resolve('package.json'),
    configObject: {
      projectFolder: resolve('.'),
      mainEntryPointFilePath: types,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: entries.map((entry) => entry.types) } },
      apiReport: {
        enabled: true,
        reportFileName: `${name}.api.md`,
        reportFolder: resolve('docs/api'),
        reportTempFolder: scratch,
      },
      dtsRollup: { enabled: true, untrimmedFilePath: join(scratch, `${name}.d.ts`) },
      messages: {
        extractorMessageReporting: { default: { logLevel: 'none' } },
        tsdocMessageReporting: { default: { logLevel: 'none' } },
      },
    },
  });
}

const hasFlag = (node, flag) => (ts.getCombinedModifierFlags(node) & flag) !== 0;
const nameOf = (node) => (ts.isVariableStatement(node) ? node.declarationList.declarations[0] : node).name?.getText();

/** What an entry exports. Its declarations also repeat what it takes from other entries, which is checked with those. */
function exportsIn(path) {
  const { statements } = ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true);
  // A name that clashes with another is declared under a new one, and exported apart from that.
  const specifiers = statements.filter(ts.isExportDeclaration).flatMap(({ exportClause }) => exportClause.elements);
  const renamed = specifiers.map(({ propertyName, name }) => (propertyName ?? name).text);
  return statements.filter((each) => hasFlag(each, ts.ModifierFlags.Export) || renamed.includes(nameOf(each)));
}

/** Exports need a comment, and so do members, also those of a type that is written in place, such as of options. */
function needsComment(node) {
  const isMember = ts.isClassElement(node) || ts.isTypeElement(node);
  return isMember ? !hasFlag(node, ts.ModifierFlags.Private) : ts.isSourceFile(node.parent);
}

/** What is wrong with an export or a part of one. `outerPath` has the names of the declarations around it. */
function* faultsIn(node, outerPath = []) {
  // The object type in `Extract<Change, { kind: Kind }>` is a pattern, and has no members that a user could meet.
  if (ts.isTypeReferenceNode(node) && node.typeName.getText() === 'Extract') return;
  const name = nameOf(node) ?? (needsComment(node) ? node.getText() : undefined);
  // A variable's statement has named it already.
  const path = name === undefined || ts.isVariableDeclaration(node) ? outerPath : [...outerPath, name];
  if (node.kind === ts.SyntaxKind.AnyKeyword) yield `${path.join('.')} has the type any`;
  if (needsComment(node) && !node.jsDoc?.at(-1).comment) yield `${path.join('.')} has no doc comment`;
  for (const child of node.getChildren()) yield* faultsIn(child, path);
}

const compilerState = CompilerState.create(configOf(entries[0]));
const localBuild = !process.argv.includes('--check');
for (const entry of entries) {
  const { succeeded } = Extractor.invoke(configOf(entry), { compilerState, localBuild });
  const faults = exportsIn(join(scratch, `${entry.name}.d.ts`)).flatMap((each) => [...faultsIn(each)]);
  for (const fault of faults) console.error(fault);
  if (!succeeded || faults.length > 0) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
