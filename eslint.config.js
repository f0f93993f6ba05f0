import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const lib = join(import.meta.dirname, 'lib');
const sources = readdirSync(lib, { recursive: true }).filter((file) => file.endsWith('.ts'));

/** The rooms of lib/, lowest first. A room imports only from rows above its own. */
const ROOMS = [
  ['core'],
  ['objects'],
  ['pipeline'],
  ['ir'],
  ['llvm', 'mlir'],
  ['external', 'fuzz', 'reduce', 'report'],
  ['tune'],
  ['cli'],
];
const ROOMS_WITH_NODE = ['external', 'tune', 'cli'];

/** These parts of ir/ work on the IR as a user's code does. The rest of it, and no other room, builds change records. */
const IR_CLIENTS = ['analysis', 'anatomy', 'language', 'passes', 'reconcile', 'text', 'visitor'];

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

const NO_NODE = { regex: '^node:', message: 'Only external/, tune/ and cli/ may need Node.js.' };
const NO_RXJS_INDEX = {
  regex: '^rxjs$',
  allowTypeImports: true,
  message: 'The index of RxJS loads all its modules, which slows each start. Import from rxjs/internal/.',
};
const NO_RECORDS = {
  regex: '^(\\.\\./)+(ir/)?(changes/(?!events\\.js)|use-slots|operation-list)',
  message: 'Only the IR itself and its journal may know the change records and the layout of the IR.',
};

/** The rules for a room, or for a client within ir/. */
function wallsOf(folder) {
  const [room] = folder.split('/');
  const level = ROOMS.findIndex((row) => row.includes(room));
  const above = ROOMS.slice(level)
    .flat()
    .filter((other) => other !== room);
  const mayUseNode = ROOMS_WITH_NODE.includes(room);
  const patterns = [
    {
      regex: `^(\\.\\./)+(${above.map((other) => `${other}/|`).join('')}index\\.js)`,
      message: 'Import only from lower rooms.',
    },
    NO_RXJS_INDEX,
    ...(mayUseNode ? [] : [NO_NODE]),
    ...(folder === 'ir' ? [] : [NO_RECORDS]),
  ];
  return {
    files: [`lib/${folder}/**`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', onlyMembers(membersDeclaredIn(folder))],
      'no-restricted-globals': ['error', ...(mayUseNode ? [] : ['process', 'Buffer'])],
    },
  };
}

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
  ...[...ROOMS.flat(), ...IR_CLIENTS.map((part) => `ir/${part}`)].map(wallsOf),
  {
    files: ['lib/llvm/{passes,cfg,simplify}/**', 'lib/tune/moves/**'],
    rules: {
      'no-restricted-syntax': ['error', { ...onlyMembers([]), message: 'Passes use the public API alone.' }],
    },
  },
];
