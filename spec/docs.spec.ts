/* Runs every example of the manual. "Examples in the manual" in docs/testing.md has the rules that a page must follow. */
import { expect } from 'chai';
import { transformSync } from 'esbuild';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { itWith, output, projectPath, SHAPES } from './support/tools.js';

const ALL_PAGES = [
  'README.md',
  ...fs
    .readdirSync(projectPath('docs'), { recursive: true })
    .flatMap((name) => (/^(?!api).*\.md$/.test(name) ? `docs/${name}` : [])),
];
const PAGES = ALL_PAGES.filter((page) => new RegExp(process.env.PAGES ?? '').test(page));

const TOOLS_NEEDED = {
  'README.md': ['opt-22', 'llc-22'],
  'docs/guides/tools.md': ['opt-22', 'llc-22', 'mlir-opt-22'],
  'docs/guides/tune.md': ['opt-22', 'llc-22'],
};
const INSTALLED = ['@babel', 'chai', 'fast-check', 'mocha', 'postcss', 'rxjs', 'svgo', 'typescript'];

/** The commands that a reader has after an install. The npm commands are this very run, and the spec of the package. */
const SHELL_SETUP = `
set -e
exec 2>&1
npm() { :; }
npx() { "$@"; }
rewind-ir() { node node_modules/rewind-ir/dist/cli/main.js "$@"; }
mocha() { node node_modules/mocha/bin/mocha.js "$@"; }
`;

const read = (path) => fs.readFileSync(projectPath(path), 'utf8');
const FENCE = /^```(\w+)(?: exit=(\d+))?\n([^]*?)^```/gm;

function blocksOf(text) {
  return [...text.matchAll(FENCE)].map(([, language, status = '0', code], index) => {
    const name = /^(?:\/\/|;) (\S+\.(?:mjs|mts|ll))\n/.exec(code)?.[1];
    const file = name?.replace(/mts$/, 'mjs') ?? `example-${index}.mjs`;
    return { language, code, name, status: Number(status), file };
  });
}

/** Makes a folder look like a project that has installed the package. */
function install(folder) {
  fs.mkdirSync(join(folder, 'node_modules'), { recursive: true });
  fs.symlinkSync(projectPath(''), join(folder, 'node_modules/rewind-ir'));
  for (const name of INSTALLED) fs.symlinkSync(projectPath(`node_modules/${name}`), join(folder, 'node_modules', name));
}

/** What a script prints. It must exit with `status`. */
async function runShell(cwd, script, status = 0) {
  // An example must not depend on this machine's environment.
  const env = { PATH: dirname(process.execPath) + delimiter + process.env.PATH, TMPDIR: tmpdir(), NO_COLOR: '1' };
  const child = spawn('bash', ['-c', SHELL_SETUP + script], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [printed, [actual]] = await Promise.all([readAll(child.stdout), once(child, 'close')]);
  expect(actual, `${script}\n${printed}`).to.equal(status);
  return printed;
}

/** In what a page shows, `...` stands for any text. */
function expectShown(printed, shown) {
  const parts = shown.trim().split(/\.\.\.\n?/);
  const pattern = parts.map((part) => part.replace(/[^\w\s]/g, '\\$&')).join('[^]*');
  if (!new RegExp(`^${pattern}$`).test(printed.trim())) expect(printed.trim()).to.equal(shown.trim());
}

async function runExamples(page, folder) {
  install(folder);
  // The README and the tutorial have to fetch their own input, as their readers do.
  if (!/README|tutorial/.test(page)) fs.copyFileSync(SHAPES, join(folder, 'shapes.ll'));

  const blocks = blocksOf(read(page));
  for (const [index, { language, code, name, status, file }] of blocks.entries()) {
    const later = blocks.slice(index + 1);
    const shown = later[0]?.language === 'output' ? later[0].code : undefined;
    if (language === 'sh') {
      const printed = await runShell(folder, code, status);
      if (shown !== undefined) expectShown(printed, shown);
    }
    if (!['js', 'ts', 'llvm'].includes(language)) continue;

    fs.writeFileSync(join(folder, file), language === 'ts' ? transformSync(code, { loader: 'ts' }).code : code);
    const commented = [...code.matchAll(/\/\/ => (.*\n)/g)].map(([, line]) => line).join('');
    const isRunLater = name !== undefined && later.some((block) => block.code.includes(file));
    if (isRunLater && shown === undefined && commented === '') continue;

    const printed = await runShell(folder, `node ${file}`);
    if (shown === undefined) expect(printed).to.equal(commented);
    else expectShown(printed, shown);
  }
}

/** The compiler is slow to start, so one run checks the TypeScript of all pages. */
async function checkTypes(folder) {
  install(folder);
  const examples = ALL_PAGES.flatMap((page) => blocksOf(read(page))).filter(({ language }) => language === 'ts');
  for (const [index, { code, name }] of examples.entries())
    fs.writeFileSync(join(folder, name ?? `example-${index}.mts`), code);
  const flags = '--strict --noEmit --skipDefaultLibCheck --module nodenext --target es2023';
  await runShell(folder, `node node_modules/typescript/bin/tsc ${flags} *.mts`);
}

/** The names that GitHub gives to a page's headings. */
function anchorsOf(page) {
  const prose = read(page).replace(FENCE, '');
  const headings = [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

function brokenLinks(page) {
  const prose = read(page).replace(FENCE, '');
  const links = [...prose.matchAll(/\]\((?!https?:)([^)]+)/g)].map(([, link]) => link);
  return links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path === '' ? page : join(dirname(page), path);
    if (!fs.existsSync(projectPath(target))) return true;
    return anchor !== undefined && !anchorsOf(target).includes(anchor);
  });
}

describe('the manual', () => {
  describe('(long) has examples that work in', () => {
    const jobs = new Map(PAGES.map((page) => [page, (folder) => runExamples(page, folder)]));
    jobs.set('strict TypeScript', checkTypes);
    const runs = new Map();
    let root;

    // The jobs run side by side, and each spec waits for its own.
    before(() => {
      root = fs.mkdtempSync(join(tmpdir(), 'rewind-ir-spec-'));
      const limit = pLimit(availableParallelism());
      for (const [title, job] of jobs) {
        const run = limit(job, join(root, String(runs.size)));
        // The job's spec reports a failure. Until then it must not count as unhandled.
        run.catch(() => {});
        runs.set(title, run);
      }
    });

    after(async () => {
      await Promise.allSettled(runs.values());
      fs.rmSync(root, { recursive: true, force: true });
    });

    for (const title of jobs.keys()) itWith(TOOLS_NEEDED[title] ?? [], title, () => runs.get(title));
  });

  it('has links that lead to a file, and to a heading in it', () => {
    expect(ALL_PAGES.flatMap((page) => brokenLinks(page).map((link) => `${page}: ${link}`))).to.eql([]);
  });

  it('lists each page in the README', () => {
    const readme = read('README.md');
    expect(ALL_PAGES.filter((page) => page !== 'README.md' && !readme.includes(`](${page})`))).to.eql([]);
  });

  for (const [error, source] of [
    ['EditError', 'lib/core/stream/edit-error.ts'],
    ['TrackerError', 'lib/core/tracker/errors.ts'],
  ]) {
    it(`gives the cause and the remedy for each code of ${error}`, () => {
      const union = new RegExp(`type ${error}Code =([^;]*);`).exec(read(source).replace(/\/\*[^]*?\*\//g, ''))[1];
      const codes = [...union.matchAll(/'([\w-]+)'/g)].map(([, code]) => code);
      const section = read('docs/reference/errors.md').split(`\n## ${error}\n`)[1].split('\n## ')[0];
      const listed = [...section.matchAll(/^\| `([\w-]+)` +\| \S[^|]+\| \S[^|]+\|$/gm)].map(([, code]) => code);
      expect(codes).to.have.lengthOf.above(0);
      expect(listed).to.have.members(codes);
    });
  }

  it('explains each class of error that the package exports', async () => {
    const entries = Object.values(JSON.parse(read('package.json')).exports).flatMap((entry) => entry.default ?? []);
    const modules = await Promise.all(entries.map((entry) => import(projectPath(entry))));
    const exported = modules.flatMap((module) => Object.keys(module).map((name) => [name, module[name]]));
    const errors = exported.filter(([, value]) => value?.prototype instanceof Error).map(([name]) => name);
    expect(errors).to.include('ParseError');
    expect(errors.filter((name) => !read('docs/reference/errors.md').includes(`\`${name}\``))).to.eql([]);
  });

  it('npm start shows what was kept and what was taken back', () => {
    expect(output(process.execPath, [projectPath('docs/examples/tour.js')]))
      .to.match(/^kept /m)
      .and.match(/^reverted /m)
      .and.include('exactly: true');
  });
});
