import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of lib/, lowest first. A folder imports only from rows above its own. */
const LAYERS = [
  ['stream'],
  ['tracker'],
  ['pipeline'],
  ['tracked'],
  ['ir'],
  ['source'],
  ['analysis', 'builder', 'printer', 'journal'],
  ['visitor', 'transforms'],
  ['language'],
  ['llvm', 'mlir', 'diff'],
  ['fuzz', 'reduce'],
  ['report'],
  ['tools'],
  ['catalog'],
  ['cli'],
];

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
    return {
      files: [`lib/${folder}/**`],
      rules: {
        'no-restricted-imports': ['error', { patterns }],
        'no-restricted-globals': ['error', ...(mayUseNode ? [] : ['process', 'Buffer'])],
      },
    };
  }),
);

export default [
  { ignores: ['dist/'] },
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
  {
    files: ['lib/llvm/passes/**', 'lib/llvm/cfg/**', 'lib/llvm/simplify/**', 'lib/transforms/{dce,cse}.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: 'MemberExpression[property.name=/^_/]', message: 'Passes use the public API alone.' },
      ],
    },
  },
  ...layerRules,
];
