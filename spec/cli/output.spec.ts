import { expect } from 'chai';
import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { Failure } from '../../lib/cli/failure.js';
import { checkFolder, checkOutputs, saveInNewFolder, writeResult } from '../../lib/cli/output.js';
import { LOOP } from '../support/ir.js';
import { PLUGIN, scratchFolder, SHAPES, shell } from '../support/tools.js';

const MANY = Array.from({ length: 300 }, (_, at) => `define i32 @f${at}() {\n  ret i32 ${at}\n}\n`).join('\n');

describe('an output path', () => {
  const folder = scratchFolder();

  it('keeps the mode of its file, and its links, even one that dangles', async () => {
    chmodSync(folder.write('file', 'old'), 0o666);
    symlinkSync('file', folder.path('link'));
    symlinkSync('missing', folder.path('dangling'));
    for (const name of ['link', 'dangling']) {
      await writeResult(folder.path(name), name);
      expect(lstatSync(folder.path(name)).isSymbolicLink()).to.equal(true);
    }
    expect(folder.read('file')).to.equal('link');
    expect(folder.read('missing')).to.equal('dangling');
    expect(statSync(folder.path('file')).mode & 0o777).to.equal(0o666);
  });

  it('may have the longest name', async () => {
    await writeResult(folder.path('x'.repeat(255)), 'text');
    expect(readdirSync(folder.path())).to.eql(['x'.repeat(255)]);
  });

  it('is refused if it cannot be written', () => {
    folder.write('file', '');
    symlinkSync('cycle', folder.path('cycle'));
    const inFolder = ['', 'no/such', 'new/', 'file/x', 'cycle', 'x'.repeat(256)].map(folder.path);
    for (const path of ['', '/dev/fd/999', ...inFolder])
      expect(() => checkOutputs({ '-o': path }, {}), path).to.throw(Failure, 'cannot write');
    expect(() => checkFolder(folder.path('file/x'))).to.throw(Failure, 'not a directory');
    expect(readdirSync(folder.path())).to.eql(['cycle', 'file']);
  });

  it('is not created by being checked', () => {
    checkOutputs({ '-o': folder.path('new'), '--report': '/dev/null', '--journal': '/dev/null' }, {});
    checkFolder(folder.path('a/b'));
    expect(readdirSync(folder.path())).to.eql([]);
  });

  it('is refused if it, or its folder, is read-only', function () {
    if (process.getuid() === 0) this.skip();
    chmodSync(folder.write('file', ''), 0o444);
    mkdirSync(folder.path('closed'), 0o555);
    for (const name of ['file', 'closed/file'])
      expect(() => checkOutputs({ '-o': folder.path(name) }, {})).to.throw(Failure, 'permission denied');
  });

  it('is refused if another leads to the same file, which need not exist yet', () => {
    symlinkSync('.', folder.path('here'));
    symlinkSync('out', folder.path('link'));
    for (const name of ['here/out', 'link'])
      expect(() => checkOutputs({ a: folder.path('out'), b: folder.path(name) }, {})).to.throw('a would overwrite b');
  });

  it('leaves no folder of evidence that lacks a file', () => {
    expect(() => saveInNewFolder(folder.path(), 'case', () => ({ a: '', 'no/such': '' }))).to.throw(Failure);
    expect(readdirSync(folder.path())).to.eql([]);
  });
});

describe('what the command writes', () => {
  const folder = scratchFolder();
  const sh = (text) => shell(text, { cwd: folder.path(), timeout: 60_000 });
  beforeEach(() => folder.write('in.ll', MANY));

  it('leaves the old file, and no draft, when only a part fits', () => {
    const { stdout, stderr } = sh('ulimit -f 4; rewind-ir opt in.ll -o in.ll; echo $?; ls -A');
    expect(stdout).to.equal('1\nin.ll\n');
    expect(stderr).to.equal('error: cannot write in.ll: file too large\n');
    expect(folder.read('in.ll')).to.equal(MANY);
  });

  it('is an error when standard output takes only a part', () => {
    expect(sh('ulimit -f 4; rewind-ir opt in.ll >out')).to.include({
      status: 1,
      stderr: 'error: cannot write standard output: file too large\n',
    });
  });

  it('goes to a descriptor where that stands, also in a run with a plugin', () => {
    sh(`{ echo a; rewind-ir opt in.ll -o /dev/stdout; echo b
          rewind-ir opt in.ll --plugin ${PLUGIN} -o /dev/fd/7 7>&1; echo c; } >log`);
    expect(folder.read('log')).to.equal(`a\n${MANY}b\n${MANY}c\n`);
  });

  it('does not replace the file that standard output goes to', () => {
    expect(sh('rewind-ir opt in.ll --report out >out').stderr).to.include('--report would overwrite standard output');
  });

  it('is checked before the input is read', () => {
    const { stderr } = sh('mkfifo never; rewind-ir opt - --report no/such.html <>never');
    expect(stderr).to.equal('error: cannot write no/such.html: no such file or directory\n');
  });

  it('gives a named pipe the final result of reduce, once', () => {
    const { stdout } = sh(`mkfifo pipe; cat pipe & rewind-ir reduce ${SHAPES} --test 'grep -q sdiv' -o pipe; wait`);
    expect(stdout.match(/sdiv/g)).to.have.length(1);
  });

  it('replaces a journal only when a step is kept, or the run succeeds', () => {
    folder.write('in.ll', LOOP);
    folder.write('journal', 'earlier');
    expect(sh(`rewind-ir opt in.ll -p 'try(dce)' --cost false --journal journal`).status).to.equal(3);
    expect(folder.read('journal')).to.equal('earlier');
    sh('rewind-ir opt in.ll --journal journal');
    expect(folder.read('journal')).to.match(/^\{"format".*\n\{"end":0,.*\n$/);
  });
});
