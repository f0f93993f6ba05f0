import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { parse, verify } from '../../lib/llvm/index.js';
import { CLEAN, instructionsIn, TIDY } from '../support/pipelines.js';
import {
  cli,
  compile,
  interpret,
  itWith,
  output,
  PLUGIN,
  projectPath,
  scratchFolder,
  SHAPES,
  shell,
} from '../support/tools.js';

describe('rewind-ir bisect', () => {
  const folder = scratchFolder();
  const bisect = (path, passes, test) => cli(['bisect', path, '--plugin', PLUGIN, '--passes', passes, '--test', test]);

  for (const passes of [`${CLEAN},fixpoint<max=1>(swap-shift)`, 'try(mem2reg,swap-shift,dce)']) {
    it(`finds the guilty pass of ${passes}, in a logarithmic number of runs`, () => {
      const test = `sh ${folder.write('test.sh', '! grep -q "lshr i32 [0-9]*, %" "$1"')}`;
      const { stdout, stderr } = bisect(SHAPES, passes, test);
      expect(stdout).to.match(/after swap-shift on @mix[^]*\n-.*lshr i32 %\S+, 8\n\+.*lshr i32 8, %/);
      expect(stderr.trim().split('\n')).to.have.length.at.most(6);
    });
  }

  it('finds the guilty pass inside inline', () => {
    const mark = "export default { name: 'mark', run: (unit) => unit.regions[0].first.setName('guilty') }";
    const flags = ['--plugin', folder.write('mark.mjs', mark), '-p', `${CLEAN},inline(${TIDY},mark)`];
    expect(cli(['bisect', SHAPES, ...flags, '--test', '! grep -q guilty']).stdout).to.include('after mark on @main');
  });

  it('says when the input already fails', () => {
    const { status, stderr } = bisect(SHAPES, 'dce', 'false');
    expect(status).to.equal(1);
    expect(stderr).to.include('already fails');
  });

  it('says when the result passes', () => {
    expect(bisect(SHAPES, 'mem2reg', 'true').stdout).to.include('passes the test');
  });

  it('ends a test, and what it started, at the time limit', () => {
    const test = 'sleep 600 & sleep 600; true';
    const { stderr } = cli(['bisect', SHAPES, '-p', 'dce', '--timeout', '0.2', '--test', test]);
    expect(stderr).to.include('took over 0.2 s');
  });

  itWith(
    ['csmith', 'clang-22', 'lli-22'],
    'names a miscompile that is planted in the full pipeline on a csmith program (long)',
    () => {
      const source = compile(output('csmith', ['--seed', '4'], { cwd: folder.path() }), '-I/usr/include/csmith');
      const test = folder.write('test.sh', `[ "$(lli-22 "$1")" = "${interpret(source).stdout.trim()}" ]`);
      const { stdout } = bisect(
        folder.write('random.ll', source),
        `${CLEAN},swap-shift,inline(${TIDY}),globaldce`,
        `sh ${test}`,
      );
      const [, culprit] = /after swap-shift on (@\w+)/.exec(stdout);
      expect(source.split('\ndefine ').find((each) => each.split('(')[0].endsWith(culprit))).to.include(' lshr ');
    },
  );
});

describe('rewind-ir reduce', () => {
  const folder = scratchFolder();

  it('shrinks while a test holds, and never splices the path into the command', () => {
    const env = { ...process.env, TMPDIR: folder.path('a b; $(false)') };
    mkdirSync(env.TMPDIR);
    const { stdout, status } = cli(['reduce', SHAPES, '--test', 'grep -q sdiv'], { env });
    expect(status).to.equal(0);
    expect(instructionsIn(stdout)).to.equal(2);
    expect(readdirSync(env.TMPDIR)).to.eql([]);
  });

  it('shrinks while a pipeline fails in the same way', () => {
    const { stdout } = cli(['reduce', SHAPES, '--plugin', PLUGIN, '--passes', 'crash']);
    expect(instructionsIn(stdout)).to.equal(2);
    expect(stdout).to.include('xor');
  });

  it('keeps its best result when it is interrupted', async () => {
    const flags = ['--test', 'sleep 0.05; grep -q sdiv', '-o', folder.path('best.ll')];
    const child = spawn(process.execPath, [projectPath('dist/cli/main.js'), 'reduce', SHAPES, ...flags]);
    await once(child.stderr, 'data');
    child.kill('SIGINT');
    await once(child, 'close');
    expect(folder.read('best.ll')).to.include('sdiv');
    expect(verify(parse(folder.read('best.ll')))).to.eql([]);
  });
});

describe('rewind-ir fuzz', () => {
  const folder = scratchFolder();
  const fuzz = (...args) => cli(['fuzz', '--seed', '1', ...args], { cwd: folder.path() });

  const CHECKED = {
    "the tracker's laws on generated LLVM IR": [],
    "the tracker's laws on generated MLIR": ['--dialect', 'mlir'],
    "the tracker's laws on a file": [SHAPES],
    'passes on a file': [SHAPES, '-p', CLEAN],
  };
  for (const [what, args] of Object.entries(CHECKED)) {
    it(`checks ${what} (long)`, () => {
      expect(fuzz('--runs', '30', ...args).stdout).to.match(/No failure with seed 1: 30 cases in .* per (second|case)/);
    });
  }

  it('runs only the cases of its shard (long)', () => {
    expect(fuzz('--runs', '30', '--shard', '2/4').stdout).to.include(' 8 cases');
  });

  it('finds the same shrunk case with any number of jobs, and prints a command that repeats it (long)', () => {
    const runs = ['1', '2'].map((jobs) => fuzz('--plugin', PLUGIN, '-p', 'swap-sub', '--jobs', jobs));
    const [one, two] = readdirSync(folder.path('fuzz-failures')).map((name) =>
      folder.read(`fuzz-failures/${name}/input.ll`),
    );
    expect(runs[0].status).to.equal(3);
    expect(two).to.equal(one);
    expect(instructionsIn(one)).to.be.at.most(10);
    expect(runs[0].stderr).to.match(/changed its meaning on @f\(.*\n {2}before: returns[^]*\n\+.* = sub/);
    expect(shell(runs[0].stderr.trim().split('\n').at(-1), { cwd: folder.path() }).status).to.equal(3);
  });

  it('loads a TypeScript plugin in its workers, and warns when the pipeline changes nothing (long)', () => {
    symlinkSync(projectPath('node_modules'), folder.path('node_modules'));
    const plugin = folder.write('idle.mts', "const name: string = 'idle';\nexport default { name, run() {} };");
    const { status, stderr } = fuzz('--plugin', plugin, '-p', 'idle', '--runs', '5');
    expect(status).to.equal(0);
    expect(stderr).to.include('changed none of the cases');
  });

  it("says how to name a plugin's pass, if no pipeline is given (long)", () => {
    const plugin = folder.write('idle.mjs', "export default { name: 'idle', run() {} };");
    expect(fuzz('--plugin', plugin).stderr).to.include('--passes idle');
  });

  it('warns when it judged no change, and names what the interpreter lacked', () => {
    const file = folder.write(
      'half.ll',
      'define half @f(half %x) {\n%dead = fneg half %x\n%also = fneg half %dead\nret half %x\n}',
    );
    const { status, stderr } = fuzz(file, '-p', 'dce', '--runs', '10');
    expect(status).to.equal(0);
    expect(stderr).to.include('warning: no change was judged').and.include('the interpreter lacks the type half');
  });

  itWith('opt-22', "judges LLVM's own passes (long)", () => {
    expect(fuzz('-p', 'llvm(sroa,gvn)', '--runs', '6').stderr).to.match(/the meaning of [1-6] of those was checked/);
  });

  itWith('opt-22', "refuses a misspelt pass of LLVM's (long)", () => {
    expect(fuzz('-p', 'llvm(gnv)', '--runs', '6')).to.include({ status: 2 });
  });

  it('reports a pass that hangs', () => {
    const { status, stderr } = fuzz('--plugin', PLUGIN, '-p', 'hang', '--timeout', '1');
    expect(status).to.equal(3);
    expect(stderr).to.include('It hangs');
  });
});
