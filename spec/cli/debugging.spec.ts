import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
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

  it('finds the guilty pass inside fixpoint, try and inline, in a logarithmic number of runs', () => {
    const test = `sh ${folder.write('test.sh', '! grep -q "lshr i32 [0-9]*, %" "$1"')}`;
    for (const passes of [`${CLEAN},fixpoint<max=1>(swap-shift)`, 'try(mem2reg,swap-shift,dce)']) {
      const { stdout, stderr } = bisect(SHAPES, passes, test);
      expect(stdout).to.match(/after swap-shift on @mix[^]*\n-.*lshr i32 %\S+, 8\n\+.*lshr i32 8, %/);
      expect(stderr.trim().split('\n').length).to.be.at.most(6);
    }
    const mark = folder.write(
      'mark.mjs',
      "export default { name: 'mark', run: (unit) => unit.regions[0].first.setName('guilty') }",
    );
    const inside = cli([
      'bisect',
      SHAPES,
      '--plugin',
      mark,
      '-p',
      `${CLEAN},inline(${TIDY},mark)`,
      '--test',
      '! grep -q guilty',
    ]);
    expect(inside.stdout).to.include('after mark on @main');
  });

  it('says when the input already fails, or the result passes', () => {
    expect(bisect(SHAPES, 'dce', 'false'))
      .to.include({ status: 1 })
      .and.have.property('stderr')
      .that.includes('already fails');
    expect(bisect(SHAPES, 'mem2reg', 'true').stdout).to.include('passes the test');
  });

  it('ends a test, and what it started, at the time limit', () => {
    expect(
      cli(['bisect', SHAPES, '-p', 'dce', '--timeout', '0.2', '--test', 'sleep 600 & sleep 600; true']).stderr,
    ).to.include('took over 0.2 s');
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
    output('mkdir', [env.TMPDIR]);
    const { stdout, status } = cli(['reduce', SHAPES, '--test', 'grep -q sdiv'], { env });
    expect([status, instructionsIn(stdout), readdirSync(env.TMPDIR)]).to.eql([0, 2, []]);
  });

  it('shrinks while a pipeline fails in the same way', () => {
    const { stdout } = cli(['reduce', SHAPES, '--plugin', PLUGIN, '--passes', 'crash']);
    expect([instructionsIn(stdout), stdout.includes('xor')]).to.eql([2, true]);
  });

  it('keeps its best result when it is interrupted', async () => {
    const child = spawn(process.execPath, [
      projectPath('dist/cli/main.js'),
      'reduce',
      SHAPES,
      '--test',
      'sleep 0.05; grep -q sdiv',
      '-o',
      folder.path('best.ll'),
    ]);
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

  it("checks the tracker's laws and the passes, on generated modules and on a file (long)", () => {
    for (const args of [[], ['--dialect', 'mlir'], [SHAPES], [SHAPES, '-p', CLEAN]])
      expect(fuzz('--runs', '30', ...args).stdout).to.match(/No failure with seed 1: 30 cases in .* per (second|case)/);
    expect(fuzz('--runs', '30', '--shard', '2/4').stdout).to.include(' 8 cases');
  });

  it('finds the same shrunk case with any number of jobs, and prints a command that repeats it (long)', () => {
    const runs = ['1', '2'].map((jobs) => fuzz('--plugin', PLUGIN, '-p', 'swap-sub', '--jobs', jobs));
    const [one, two] = readdirSync(folder.path('fuzz-failures')).map((name) =>
      folder.read(`fuzz-failures/${name}/input.ll`),
    );
    expect([runs[0].status, two, instructionsIn(one) <= 10]).to.eql([3, one, true]);
    expect(runs[0].stderr).to.match(/@f\(.*\) changed its meaning:\n {2}before: returns[^]*\n\+.* = sub/);
    expect(shell(runs[0].stderr.trim().split('\n').at(-1), { cwd: folder.path() }).status).to.equal(3);
  });

  it('loads a TypeScript plugin in its workers, and warns when the pipeline changes nothing (long)', () => {
    symlinkSync(projectPath('node_modules'), folder.path('node_modules'));
    const plugin = folder.write('idle.mts', "const name: string = 'idle';\nexport default { name, run() {} };");
    const { status, stderr } = fuzz('--plugin', plugin, '-p', 'idle', '--runs', '5');
    expect([status, stderr.includes('changed none of the cases')]).to.eql([0, true]);
    expect(fuzz('--plugin', plugin).stderr).to.include('--passes idle');
  });

  it('warns when it judged no change, and names what the interpreter lacked', () => {
    const file = folder.write(
      'half.ll',
      'define half @f(half %x) {\n%dead = fneg half %x\n%also = fneg half %dead\nret half %x\n}',
    );
    const { status, stderr } = fuzz(file, '-p', 'dce', '--runs', '10');
    expect(status).to.equal(0);
    expect(stderr).to.include('warning: no change was judged').and.include('the interpreter lacked the type half');
  });

  itWith('opt-22', "judges LLVM's own passes, and refuses one that is misspelt (long)", () => {
    expect(fuzz('-p', 'llvm(sroa,gvn)', '--runs', '6').stderr).to.match(/the meaning of [1-6] of those was checked/);
    expect(fuzz('-p', 'llvm(gnv)', '--runs', '6')).to.include({ status: 2 });
  });

  it('reports a pass that hangs', () => {
    expect(fuzz('--plugin', PLUGIN, '-p', 'hang', '--timeout', '1'))
      .to.include({ status: 3 })
      .and.have.property('stderr')
      .that.includes('It hangs');
  });
});
