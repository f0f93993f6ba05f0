import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const lib = join(import.meta.dirname, 'lib');
const sources = readdirSync(lib, { recursive: true }).filter((file) => file.endsWith('.ts'));

/** The folders of lib/, lowest first. A folder imports only from rows above its own. */
const LAYERS = [
  ['stream'],
  ['tracker'],
  ['tracked'],
  ['pipeline'],
  ['ir'],
  ['source'],
  ['analysis', 'builder', 'printer', 'journal'],
  ['visitor', 'transforms'],
  ['reconcile'],
  ['language'],
  ['llvm', 'mlir', 'diff'],
  ['fuzz', 'reduce'],
  ['report'],
  ['tools'],
  ['catalog'],
  ['cli'],
];

/** The folders that may build change records. The others edit through the methods of operations, blocks and values. */
const RECORD_KEEPERS = ['ir', 'journal'];

/** An underscore member where a class, an interface or a constructor's parameter list declares it. */
const DECLARATION =
  /^ +(?:(?:abstract|declare|get|override|private|protected|public|readonly|static) )*(_\w+)(?:[?!]?[:(<]| =)/gm;

/** The underscore members that a folder of lib/ declares. */
function membersDeclaredIn(folder) {
  const files = sources.filter((file) => file.startsWith(join(folder, '/')));
  const texts = files.map((file) => readFileSync(join(lib, file), 'utf8'));
  return texts.flatMap((text) => Array.from(text.matchAll(DECLARATION), ([, name]) => name));
}

/** Forbids the underscore members that are not among these, be they read, written or destructured. */
function onlyMembers(names) {
  const foreign = `/^(?!(${names.join('|')})$)_[a-z]/`;
  const selector = `MemberExpression[property.name=${foreign}], ObjectPattern > Property[key.name=${foreign}]`;
  return { selector, message: 'Only the folder that declares an underscore member may use it.' };
}

const layerRules = LAYERS.flatMap((row, level) =>
  row.map((folder) => {
    const forbidden = LAYERS.slice(level)
      .flat()
      .filter((other) => other !== folder);
    const patterns = [
      {
        regex: `^(\\.\\./)+(${[...forbidden, 'index\\.js'].join('|')})(/|$)`,
        message: 'Import only from lower layers.',
      },
    ];
    const mayUseNode = folder === 'cli' || folder === 'tools';
    if (!mayUseNode) patterns.push({ regex: '^node:', message: 'Only tools/ and cli/ may need Node.js.' });
    if (!RECORD_KEEPERS.includes(folder)) {
      patterns.push({
        regex: '/ir/(changes/(?!events\\.js)|use-slots|operation-list)',
        message: 'Only ir/ and journal/ may know the change records and the layout of the IR.',
      });
    }
    return {
      files: [`lib/${folder}/**`],
      rules: {
        'no-restricted-imports': ['error', { patterns }],
        'no-restricted-syntax': ['error', onlyMembers(membersDeclaredIn(folder))],
        'no-restricted-globals': ['error', ...(mayUseNode ? [] : ['process', 'Buffer'])],
      },
    };
  }),
);

export default [
  { ignores: ['dist/', 'reference/'] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { files: ['**/*.js', 'spec/**'], languageOptions: { globals: { ...globals.node, ...globals.mocha } } },
  {
    files: ['lib/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // The readers match control characters on purpose.
      'no-control-regex': 'off',
    },
  },
  ...layerRules,
  {
    files: ['lib/llvm/passes/**', 'lib/llvm/cfg/**', 'lib/llvm/simplify/**', 'lib/transforms/{dce,cse}.ts'],
    rules: {
      'no-restricted-syntax': ['error', { ...onlyMembers([]), message: 'Passes use the public API alone.' }],
    },
  },
];
