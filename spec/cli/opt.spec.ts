import { expect } from 'chai';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { historyIn } from '../support/history-page.js';
import { LOOP } from '../support/ir.js';
import { CLEAN, FULL } from '../support/pipelines.js';
import {
  canonical,
  cli,
  fixture,
  itWith,
  PLUGIN,
  projectPath,
  scratchFolder,
  SHAPES,
  shell,
} from '../support/tools.js';

describe('rewind-ir opt', () => {
  const folder = scratchFolder();
  const opt = (...args) => cli(['opt', ...args]);

  it('reads LLVM IR from standard input, and prints only the result', () => {
    expect(cli(['opt', '-', '-p', 'dce'], { input: LOOP })).to.include({
      status: 0,
      stderr: '',
      stdout: LOOP.replace(/.*%unused.*\n/, ''),
    });
  });

  it('says what revert took back', () => {
    expect(cli(['opt', '-', '-p', 'revert(dce)'], { input: LOOP })).to.include({
      stdout: LOOP,
      stderr: 'revert: took back 1 change\n',
    });
  });

  it('reads MLIR from standard input, with the operations that a plugin declares', () => {
    expect(cli(['opt', '-', '-p', 'dce', '--plugin', PLUGIN], { input: fixture('generic.mlir') }).stdout)
      .to.include('func.func')
      .and.not.include('my.thing');
  });

  const ERRORS = [
    [
      1,
      /bad\.ll:2:3: error: expected an instruction.*\n {2}oops\n {2}\^/,
      () => [folder.write('bad.ll', 'define void @f() {\n  oops\n}')],
    ],
    [
      1,
      /bad\.ll:1:20: error: .*does not dominate/,
      () => [folder.write('bad.ll', 'define void @f() { %x = add i8 %x, 1  ret void }')],
    ],
    [1, /run llvm-dis|cannot read .*a\.bc/, () => [folder.write('a.bc', Uint8Array.of(0x42, 0x43, 0xc0, 0xde))]],
    [1, /cannot read .*: no such file/, () => [folder.path('missing.ll')]],
    [1, /cannot write .*: no such file/, () => [SHAPES, '-o', folder.path('no/such.ll')]],
    [1, /cannot load the plugin .*not a pass/, () => [SHAPES, '--plugin', folder.write('p.mjs', 'export default [1]')]],
    [1, /cannot load the plugin .*null/, () => [SHAPES, '--plugin', folder.write('p.mjs', 'throw null')]],
    [
      1,
      /cannot load the plugin/,
      () => [SHAPES, '--plugin', folder.write('p.mjs', 'export const operations = { a: 1 }')],
    ],
    [
      2,
      /--output would overwrite a plugin/,
      () => [SHAPES, '--plugin', folder.write('p.mjs', ''), '-o', folder.path('p.mjs')],
    ],
    [2, /It must be a file/, () => [SHAPES, '--journal', '-']],
    [2, /did you mean 'early-cse'/, () => [SHAPES, '-p', 'cse']],
    [2, /did you mean 'mem2reg'/, () => [SHAPES, '-p', 'memreg']],
    [2, /unknown option/, () => [SHAPES, '--nope']],
    [2, /--journal would overwrite the input/, () => [folder.write('a.ll', LOOP), '--journal', folder.path('a.ll')]],
    [2, /cannot run 'no-such-program'/, () => [SHAPES, '-p', 'try(dce)', '--cost', 'no-such-program']],
    [3, /crash failed on @mix.*no xor, please/, () => [SHAPES, '-p', 'crash', '--plugin', PLUGIN, '--strict']],
    [3, /more than 5 changes/, () => [SHAPES, '-p', 'mem2reg', '--change-budget', '5', '--strict']],
  ];
  for (const [code, message, args] of ERRORS) {
    it(`exits ${code} with ${message}, no stack trace and no IR`, () => {
      const { status, stdout, stderr } = opt(...args());
      expect(stderr)
        .to.match(message)
        .and.not.match(/\n\s+at /);
      expect(status).to.equal(code);
      expect(stdout).to.equal('');
    });
  }

  it('replaces its input with -o, and keeps the mode', () => {
    const path = folder.write('a.ll', LOOP);
    chmodSync(path, 0o600);
    expect(opt(path, '-o', path, '-p', 'dce,crash', '--plugin', PLUGIN).status).to.equal(0);
    expect(folder.read('a.ll')).not.to.include('%unused');
    expect(statSync(path).mode & 0o777).to.equal(0o600);
    expect(readdirSync(folder.path())).to.eql(['a.ll']);
  });

  it('leaves the file of -o alone on a failure', () => {
    const path = folder.write('a.ll', LOOP);
    expect(opt(path, '-o', path, '-p', 'simplifycfg', '--change-budget', '0', '--strict').status).to.equal(3);
    expect(folder.read('a.ll')).to.equal(LOOP);
    expect(readdirSync(folder.path())).to.eql(['a.ll']);
  });

  it('does not write a journal over the file behind standard input', () => {
    const path = folder.write('a.ll', LOOP);
    expect(shell(`rewind-ir opt - --journal ${path} < ${path}`).status).to.equal(2);
    expect(folder.read('a.ll')).to.equal(LOOP);
  });

  it("joins repeated pipelines, in LLVM's spelling too", () => {
    const { stdout, stderr } = cli(['opt', '-', '-passes=revert(dce)', '-p', 'dce'], { input: LOOP });
    expect(stderr).to.include('took back 1 change');
    expect(stdout).to.equal(LOOP.replace(/.*%unused.*\n/, ''));
  });

  it("keeps a plugin's logging out of the IR", () => {
    const plugin = folder.write('p.mjs', "export default { name: 'talk', run: () => console.log('hello') }");
    const { stdout, stderr } = cli(['opt', '-', '--plugin', plugin, '-p', 'talk'], { input: LOOP });
    expect(stdout).to.equal(LOOP);
    expect(stderr).to.include('hello');
  });

  it('ends quietly when its pipe closes', () => {
    const path = folder.write('long.ll', Array.from({ length: 2e4 }, (_, at) => `@g${at} = global i32 0\n`).join(''));
    expect(shell(`(rewind-ir opt ${path}; echo $? >&2) | head -n 1`)).to.include({
      stdout: '@g0 = global i32 0\n',
      stderr: '0\n',
    });
  });

  it("lists passes, a plugin's too", () => {
    expect(opt('--list-passes', '--plugin', PLUGIN).stdout).to.match(
      /best\(P\|Q[^]*indvars<budget=\d+>[^]*swap-sub +a faulty pass/,
    );
  });

  it('shows statistics and diffs', () => {
    const { stderr } = cli(['opt', '-', '-p', 'dce', '--stats', '--print-changed'], { input: LOOP });
    expect(stderr)
      .to.include('*** dce on @f: kept')
      .and.include('\n-  %unused = xor')
      .and.match(/\| dce +\| +1 \| +1 \| +0 \| +1 \| +-3 \|/);
  });

  itWith('opt-22', 'annotates, in output that LLVM reads as the same module', () => {
    const { stdout } = opt(SHAPES, '-p', FULL, '--annotate');
    expect(stdout)
      .to.include('[removed] mem2reg: ')
      .and.include('[inserted] inline-call')
      .and.include('[removed] inline: define internal');
    expect(canonical(stdout)).to.equal(canonical(opt(SHAPES, '-p', FULL).stdout));
  });

  it('asks a cost command once for each state, and goes by its answer', () => {
    const log = folder.path('log');
    const script = folder.write('cost.sh', `cksum <"$1" >>${log}; grep -c . "$1"`);
    const { stdout } = opt(SHAPES, '-p', 'revert(try(mem2reg)),try(mem2reg)', '--cost', `sh ${script}`);
    const states = folder.read('log').trim().split('\n');
    expect(stdout).not.to.include('alloca');
    expect(states).to.have.length(10);
    expect(new Set(states).size).to.equal(10);
  });

  for (const [command, unit] of [
    ['wc -l', 'units of the cost command'],
    ['cat', 'bytes'],
  ]) {
    it(`gives the cost '${command}' in ${unit} on the page`, () => {
      opt(folder.write('a.ll', LOOP), '-p', 'try(dce)', '--cost', command, '--report', folder.path('page.html'));
      expect(historyIn(folder.read('page.html')).data.cost.unit).to.equal(unit);
    });
  }

  itWith('llc-22', 'takes the size of what llc writes as a cost', () => {
    expect(opt(SHAPES, '-p', `try(${CLEAN})`, '--cost', 'llc-22 -filetype=obj -o -').stdout).to.include(' = phi ');
  });

  it('saves the evidence of a failure, with a command that repeats it', () => {
    opt(SHAPES, '-p', 'mem2reg,crash', '--plugin', PLUGIN, '--on-failure', folder.path("it's here"));
    const read = (name) => folder.read(`it's here/crash-mix-1/${name}`);
    expect(read('before.ll').match(/^define.*@\w+/gm)).to.eql(['define i32 @mix']);
    expect(read('broken.ll')).to.include('%culprit');
    expect(read('cause.txt')).to.match(/no xor, please[^]*at .*plugin\.js/);
    expect(shell(read('command.sh')).status).to.equal(3);
  });

  it("repeats a plugin's pass by its own name, though that starts as inline does", () => {
    const plugin = folder.write('p.mjs', "export default { name: 'inline-asm', run() { throw new Error('no'); } }");
    opt(folder.write('a.ll', LOOP), '-p', 'inline-asm', '--plugin', plugin, '--on-failure', folder.path('evidence'));
    expect(folder.read('evidence/inline-asm-f-1/command.sh')).to.include('--passes inline-asm');
  });
});

for (const [language, path, passes] of [
  ['LLVM IR', SHAPES, FULL],
  ['MLIR', projectPath('spec/fixtures/generic.mlir'), 'early-cse'],
]) {
  describe(`rewind-ir replay, of ${language} (long)`, () => {
    const folder = scratchFolder();
    const replay = (input, text, ...flags) => cli(['replay', input, folder.write('journal', text), ...flags]);
    let result;
    let journal;

    beforeEach(() => {
      result ??= cli(['opt', path, '-p', passes, '--journal', folder.path('journal')]).stdout;
      journal ??= folder.read('journal');
    });

    it('gives what opt gave, without the passes', () => {
      expect(replay(path, journal)).to.include({ stdout: result, stderr: '' });
    });

    it('gives the input for step 0', () => {
      const input = cli(['opt', path]).stdout;
      expect(replay(path, journal, '--to', '0').stdout)
        .to.equal(input)
        .and.not.equal(result);
    });

    it('warns of a journal that is cut off', () => {
      expect(replay(path, journal.slice(0, -9)).stderr).to.include('cut off');
    });

    it('refuses another input', () => {
      expect(replay(folder.write('other.ll', LOOP), journal)).to.include({ status: 1, stdout: '' });
    });
  });
}
