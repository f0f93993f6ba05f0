import { expect } from 'chai';
import * as fc from 'fast-check';
import { build } from 'esbuild';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { CHROMIUM, withPage } from './support/browser.js';
import { itWith, output, projectPath, scratchFolder, SHAPES } from './support/tools.js';

const { exports } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
const ENTRIES = Object.keys(exports).flatMap((path) => (path.endsWith('.json') ? [] : `rewind-ir${path.slice(1)}`));
const BROWSER_ENTRIES = ENTRIES.filter((entry) => !['rewind-ir/tools', 'rewind-ir/tune'].includes(entry));
const programUsing = (
  entries,
) => `${entries.map((entry, index) => `import * as entry${index} from '${entry}';`).join('\n')}
  import { runPipeline, Tracker } from 'rewind-ir';
  import { asProgram, parse, print } from 'rewind-ir/llvm';
  const module = parse(new TextEncoder().encode('define i8 @f() { %x = add i8 1, 2  ret i8 %x }'));
  runPipeline(asProgram(module), 'instsimplify');
  const folded = print(module).includes('ret i8 3');
  Tracker.of(module.context).undo();
  globalThis.answer = [folded, print(module).includes('add'), ${entries.map((_, index) => `Object.keys(entry${index}).length > 0`).join(' && ')}].join();
  console.log(globalThis.answer);`;
/** fast-check 5 has no CommonJS build, so with it the fuzzing kit needs a loader that can require a module. */
const CAN_REQUIRE_FAST_CHECK = parseInt(fc.__version) < 5;
const COMMON_JS_ENTRIES = ENTRIES.filter((entry) => entry !== 'rewind-ir/fuzz' || CAN_REQUIRE_FAST_CHECK);
const COMMON_JS = programUsing(COMMON_JS_ENTRIES).replace(
  /import (?:\* as )?(.+) from (.+);/g,
  'const $1 = require($2);',
);

describe('the package', () => {
  const folder = scratchFolder();

  /** Each makes something of a copy of the project, and gives what `npm install` takes for that. */
  const SOURCES = {
    'a tarball': (cwd) => `${cwd}/${output('npm', ['pack', '--ignore-scripts', '--silent'], { cwd }).trim()}`,
    'a git URL'(cwd) {
      const author = ['-c', 'user.name=spec', '-c', 'user.email=spec@example.invalid'];
      for (const args of [['init'], ['add', '.'], ['commit', '-m', 'copy']])
        output('git', [...author, ...args], { cwd });
      return `git+file://${cwd}`;
    },
  };

  // These reach the npm registry.
  const itInstalls = (title, body) => it(`${title} (long)`, body).timeout(600_000);
  for (const [source, specifierOf] of Object.entries(SOURCES)) {
    itInstalls(`works in an empty folder when it is installed from ${source}`, () => {
      const [copy, project] = [folder.path('copy'), folder.path('project')];
      const run = (program, ...args) => output(program, args, { cwd: project });
      cpSync(projectPath(''), copy, { recursive: true, filter: (path) => !/\/(node_modules|\.git)$/.test(path) });
      mkdirSync(project);
      folder.write('project/package.json', '{}');
      run('npm', 'install', specifierOf(copy));

      const main = folder.write('project/main.mjs', programUsing(ENTRIES));
      const command = `${project}/node_modules/.bin/rewind-ir`;
      expect(run(process.execPath, main)).to.equal('true,true,true\n');
      expect(run(command, 'opt', SHAPES, '-p', 'mem2reg', '-o', 'out.ll')).to.equal('');
      expect(run(command, 'fuzz', '--runs', '5')).to.include('No failure');
    });
  }

  itInstalls("works under jest's default set-up", () => {
    const run = (program, ...args) => output(program, args, { cwd: folder.path() });
    const tarball = run('npm', 'pack', '--ignore-scripts', '--silent', projectPath('')).trim();
    folder.write('package.json', '{}');
    folder.write('main.test.js', `test('it loads', () => { ${COMMON_JS} expect(answer).toBe('true,true,true'); });`);
    run('npm', 'install', `./${tarball}`, 'jest@30');
    const report = JSON.parse(run(folder.path('node_modules/.bin/jest'), '--json'));
    expect(report.numPassedTests).to.equal(1);
  });

  it('can be required by a loader that knows only CommonJS', () => {
    const args = ['--no-experimental-require-module', '--eval', COMMON_JS];
    expect(output(process.execPath, args, { cwd: projectPath('') })).to.equal('true,true,true\n');
  });

  it('gives Node.js the same classes, whether it is required or imported', () => {
    const code = `import('rewind-ir').then(({ Context }) => console.log(Context === require('rewind-ir').Context))`;
    expect(output(process.execPath, ['--eval', code], { cwd: projectPath('') })).to.equal('true\n');
  });

  async function bundle(contents) {
    const stdin = { contents, resolveDir: projectPath('') };
    const { outputFiles } = await build({ stdin, bundle: true, write: false, format: 'esm', logLevel: 'error' });
    return outputFiles[0].text;
  }

  it('leaves the IR and pipelines out of a bundle that only tracks objects', async () => {
    const code = await bundle(`export { capture, Context, track, Tracker } from 'rewind-ir';`);
    expect(code).to.match(/\bTracker = class/);
    expect(code).not.to.match(/\b(Operation|Block|Builder|PipelineError) = class/);
  });

  it('puts no library but RxJS, its helpers, diff and js-tokens in a bundle that only tracks objects', async () => {
    const code = await bundle(`export { capture, Context, track, Tracker } from 'rewind-ir';`);
    const libraries = new Set(code.match(/(?<=^\/\/ .*node_modules\/)[^/]+/gm));
    expect([...libraries]).to.have.members(['rxjs', 'tslib', 'diff', 'js-tokens']);
  });

  it('keeps a dialect known to the tools in a bundle that only names its reader', async () => {
    expect(await bundle(`export { parse } from 'rewind-ir/llvm';`)).to.match(/\.language = language/);
  });

  itWith(CHROMIUM, 'bundles, and runs in a browser', async () => {
    const { outputFiles } = await build({
      stdin: { contents: programUsing(BROWSER_ENTRIES), resolveDir: projectPath('') },
      bundle: true,
      write: false,
      platform: 'browser',
      logLevel: 'error',
    });
    await withPage(async (page) => {
      await page.addScriptTag({ content: outputFiles[0].text });
      expect(await page.evaluate('globalThis.answer')).to.equal('true,true,true');
    });
  });
});
