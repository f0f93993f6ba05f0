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

  // These reach the npm registry.
  const itInstalls = (title, body) => it(`${title} (long)`, body).timeout(600_000);
  for (const source of ['a tarball', 'a git URL']) {
    itInstalls(`works in an empty folder when it is installed from ${source}`, () => {
      const [copy, project] = [folder.path('copy'), folder.path('project')];
      const git = (...args) =>
        output('git', ['-c', 'user.name=spec', '-c', 'user.email=spec@example.invalid', ...args], { cwd: copy });
      cpSync(projectPath(''), copy, { recursive: true, filter: (path) => !/\/(node_modules|\.git)$/.test(path) });
      mkdirSync(project);
      if (source === 'a git URL') [['init'], ['add', '.'], ['commit', '-m', 'copy']].forEach((args) => git(...args));
      const specifier =
        source === 'a git URL'
          ? `git+file://${copy}`
          : `${copy}/${output('npm', ['pack', '--ignore-scripts', '--silent'], { cwd: copy }).trim()}`;
      folder.write('project/package.json', '{}');
      output('npm', ['install', specifier], { cwd: project });
      expect(output(process.execPath, [folder.write('project/main.mjs', programUsing(ENTRIES))])).to.equal(
        'true,true,true\n',
      );
      expect(
        output(`${project}/node_modules/.bin/rewind-ir`, ['opt', SHAPES, '-p', 'mem2reg', '-o', 'out.ll'], {
          cwd: project,
        }),
      ).to.equal('');
      expect(output(`${project}/node_modules/.bin/rewind-ir`, ['fuzz', '--runs', '5'], { cwd: project })).to.include(
        'No failure',
      );
    });
  }

  itInstalls("works under jest's default set-up", () => {
    const run = (program, ...args) => output(program, args, { cwd: folder.path() });
    const tarball = run('npm', 'pack', '--ignore-scripts', '--silent', projectPath('')).trim();
    folder.write('package.json', '{}');
    folder.write('main.test.js', `test('it loads', () => { ${COMMON_JS} expect(answer).toBe('true,true,true'); });`);
    run('npm', 'install', `./${tarball}`, 'jest@30');
    run(folder.path('node_modules/.bin/jest'));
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
