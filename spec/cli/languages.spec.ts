import { expect } from 'chai';
import { readdirSync } from 'node:fs';
import { adoptLanguage } from '../../lib/cli/plugin-language.js';
import { cli, projectPath, scratchFolder } from '../support/tools.js';

describe("a plugin's language", () => {
  const folder = scratchFolder();
  const SOURCE = 'main: 3 0 add print\nother: 4 2 mul 1 sub\n';
  const PLUGIN = ['--plugin', projectPath('spec/fixtures/stack-language.js')];
  const run = (command, ...args) => cli([command, folder.write('in.stack', SOURCE), ...PLUGIN, ...args]);

  it('is optimised, with statistics, diffs, a page and evidence', () => {
    const { stdout, stderr } = run(
      'opt',
      ...['-p', 'try(add-zero),try(double),garble', '--stats', '--print-changed'],
      ...['--report', folder.path('page.html'), '--on-failure', folder.path('evidence')],
    );
    expect(stdout).to.equal('main: 3 print\nother: 4 2 mul 1 sub\n');
    expect(stderr).to.include('-main: 3 0 add print\n+main: 3 print').and.include('main has an unknown word');
    expect(folder.read('page.html')).to.include('"other: 4 dup dup drop add 1 sub"');
    const [evidence] = readdirSync(folder.path('evidence'));
    expect(folder.read(`evidence/${evidence}/before.stack`)).to.equal('main: 3 print\n');
  });

  it('is known by its text on standard input, and measured by a command', () => {
    const cost = folder.write('cost.sh', 'grep -c mul "$1"; true');
    const { stdout } = cli(['opt', '-', ...PLUGIN, '-p', 'try(double)', '--cost', `sh ${cost}`], { input: SOURCE });
    expect(stdout).to.include('other: 4 dup dup drop add');
  });

  it('is bisected', () => {
    expect(run('bisect', '-p', 'add-zero,best(|miscompile),double', '--test', '! grep -q neg').stdout).to.match(
      /after miscompile on other[^]*\n\+other: 4 2 mul neg/,
    );
  });

  it('is reduced while a test holds', () => {
    expect(run('reduce', '--test', 'grep -q mul')).to.include({ stdout: 'other: mul\n', status: 0 });
  });

  it('is reduced while a pipeline fails', () => {
    expect(run('reduce', '-p', 'garble').stdout).to.equal('main: print\n');
  });

  it('is refused by --annotate', () => {
    const { status, stderr } = run('opt', '--annotate');
    expect(status).to.equal(2);
    expect(stderr).to.include('does not work on Stack: it needs LLVM IR or MLIR');
  });

  it('is written to a journal, and replayed', () => {
    const journal = folder.path('journal');
    const { stdout } = run('opt', '-p', 'add-zero,double', '--journal', journal);
    const replay = (...flags) => cli(['replay', folder.path('in.stack'), journal, ...PLUGIN, ...flags]).stdout;
    expect(replay()).to.equal(stdout).and.include('dup');
    expect(replay('--to', '1')).to.equal('main: 3 print\nother: 4 2 mul 1 sub\n');
  });

  it('is fuzzed, on edits of its file', () => {
    const fuzz = (...flags) =>
      cli(['fuzz', folder.write('in.stack', SOURCE), ...PLUGIN, '--runs', '10', '--seed', '1', ...flags], {
        cwd: folder.path(),
      });
    expect(fuzz('-p', 'add-zero').status).to.equal(0);
    const { status, stdout, stderr } = fuzz('-p', 'garble');
    expect(status).to.equal(3);
    expect(stdout + stderr).to.include('has an unknown word');
  });

  for (const [fault, text, message] of [
    ['does not parse', 'oops', "'oops' has no name"],
    ['does not verify', 'f: ?', 'f has an unknown word'],
  ]) {
    it(`gets a message for a file that ${fault}`, () => {
      const { status, stderr } = cli(['opt', folder.write('bad.stack', text), ...PLUGIN]);
      expect(status).to.equal(1);
      expect(stderr).to.include(`bad.stack: error: ${message}`);
    });
  }

  it('needs only a name, extensions, parse and print', () => {
    const plugin = folder.write(
      'json.mjs',
      `export const language = { name: 'JSON', extensions: ['.json'], parse: JSON.parse, print: JSON.stringify };
       export default { name: 'reverse', run: (root) => root.list.reverse() };`,
    );
    const file = [folder.write('in.json', '{"list":[1,[2,3],4]}'), '--plugin', plugin];
    expect(cli(['opt', ...file, '-p', 'reverse', '--stats']).stdout).to.equal('{"list":[4,[2,3],1]}');
    expect(cli(['reduce', ...file, '--test', 'grep -q 3']).stdout).to.equal('{"list":[[3]]}');
  });

  const language = { name: 'L', extensions: ['.l'], parse: () => 'text', print() {}, asProgram: () => ({}) };

  it('is refused if it lacks a member', () => {
    expect(() => adoptLanguage({ ...language, extensions: ['l'] })).to.throw('needs extensions');
    expect(() => adoptLanguage({ ...language, print: undefined })).to.throw('needs a function print');
  });

  it('has what it returns checked', () => {
    const adopted = adoptLanguage(language);
    expect(() => adopted.parse('', { filename: 'a.l' })).to.throw('a.l: error: the parse of L must return an object');
    expect(() => adopted.print({})).to.throw('in place of text');
    expect(() => adopted.asProgram({})).to.throw('a context, a root and units');
  });
});
