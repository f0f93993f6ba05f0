// Five libraries that transform a tree in place, each with a real file and a pass. None of them knows of this package.
import babel from '@babel/core';
import { syntax as csso } from 'csso';
import { readFileSync } from 'node:fs';
import postcss from 'postcss';
import { builtinPlugins, optimize } from 'svgo';
import { minify_sync as minify } from 'terser';

const BABEL_OPTIONS = { configFile: false, babelrc: false };
const TERSER_TREE = { ast: true, code: false };

const read = (path) => readFileSync(new URL(import.meta.resolve(path)), 'utf8');

/** Turns template literals into sums and `const` into `let`, and shortens the names of parameters. */
function lowering({ types }) {
  const sum = (left, right) => types.binaryExpression('+', left, right);
  const visitor = {
    TemplateLiteral(path) {
      if (path.parentPath.isTaggedTemplateExpression()) return;
      const { quasis, expressions } = path.node;
      const parts = quasis.flatMap((quasi, at) => [types.stringLiteral(quasi.value.cooked), expressions[at] ?? []]);
      path.replaceWith(parts.flat().reduce(sum));
    },
    VariableDeclaration({ node }) {
      if (node.kind === 'const') node.kind = 'let';
    },
    Function({ node, scope }) {
      for (const parameter of node.params) if (parameter.name) scope.rename(parameter.name);
    },
  };
  return { visitor };
}

/** Adds prefixed declarations, turns `rem` into `px`, and drops comments. */
const legacyBrowsers = {
  postcssPlugin: 'legacy-browsers',
  Comment: (comment) => void comment.remove(),
  Declaration(declaration) {
    const { prop, value } = declaration;
    if (/^(transition|transform|flex)/.test(prop)) declaration.cloneBefore({ prop: `-webkit-${prop}` });
    declaration.value = value.replace(/([\d.]+)rem\b/g, (_, rems) => `${rems * 16}px`);
  },
};

/** svgo exports no parser or printer, but a plugin is handed the root between the two. */
const throughSvgo = (text, fn) => optimize(text, { plugins: [{ name: 'exchange', fn }] }).data;
const svgoPreset = builtinPlugins.find(({ name }) => name === 'preset-default');

/**
 * `run` edits the tree in place. `copy` is the library's own way to clone it, if it has one. `options` leave out the
 * source positions, which the library's own clone shares too.
 */
export const LIBRARIES = {
  Babel: {
    text: read('bootstrap/dist/js/bootstrap.js'),
    parse: (text) => babel.parseSync(text, BABEL_OPTIONS),
    copy: (file) => babel.types.cloneNode(file),
    run(file) {
      babel.traverse.cache.clear();
      babel.transformFromAstSync(file, '', {
        ...BABEL_OPTIONS,
        plugins: [lowering],
        cloneInputAst: false,
        code: false,
      });
    },
    print: (file) => babel.transformFromAstSync(file, '', { ...BABEL_OPTIONS, cloneInputAst: false }).code,
    options: { ignoreKeys: ['loc'] },
  },
  terser: {
    text: read('bootstrap/dist/js/bootstrap.js'),
    parse: (text) => ({ ast: minify(text, { compress: false, mangle: false, format: { ...TERSER_TREE } }).ast }),
    copy: ({ ast }) => ({ ast: ast.clone(true) }),
    run(holder) {
      holder.ast = minify(holder.ast, { format: { ...TERSER_TREE } }).ast;
    },
    print: ({ ast }) => ast.print_to_string(),
    options: { ignoreKeys: ['start', 'end'] },
  },
  postcss: {
    text: read('bootstrap/dist/css/bootstrap.css'),
    parse: (text) => postcss.parse(text, { map: false }),
    copy: (root) => root.clone(),
    run: (root) => void postcss([legacyBrowsers]).process(root, { from: undefined, map: false }).root,
    print: (root) => root.toString(),
    options: { ignoreKeys: ['source'] },
  },
  csso: {
    text: read('bootstrap/dist/css/bootstrap.css'),
    parse: (text) => csso.parse(text),
    run: (sheet) => void csso.compress(sheet),
    runOnCopy: (sheet) => csso.compress(sheet, { clone: true }).ast,
    print: (sheet) => csso.generate(sheet),
    options: {},
  },
  svgo: {
    text: read('flag-icons/flags/4x3/bo.svg'),
    parse(text) {
      const tree = { type: 'root', children: [] };
      throughSvgo(text, (root) => void (tree.children = root.children.splice(0)));
      return tree;
    },
    copy: structuredClone,
    run: (tree) => void svgoPreset.fn(tree, {}, {}),
    print: (tree) => throughSvgo('<svg/>', (root) => void (root.children = tree.children)),
    options: {},
  },
};
