import { expect } from 'chai';
import { inspect } from 'node:util';
import { historyIn } from '../support/history-page.js';
import { instructionsIn } from '../support/pipelines.js';
import { cli, PLUGIN, scratchFolder, SHAPES, shell } from '../support/tools.js';

describe('checked, in the command', () => {
  const folder = scratchFolder();
  const flags = ['--plugin', PLUGIN, '-p', 'mem2reg,checked(swap-shift)'];
  const opt = (...more) => cli(['opt', SHAPES, ...flags, ...more]);

  it('warns of the difference, and writes the module without it', () => {
    const { stdout, stderr } = opt();
    expect(stderr).to.match(/checked failed on @mix.*on @mix\(.*\n {2}before: returns .*\n {2}after: {2}\w/);
    expect(stdout).to.equal(cli(['opt', SHAPES, '-p', 'mem2reg']).stdout);
  });

  it('fails under --strict', () => expect(opt('--strict').status).to.equal(3));

  it('counts the comparisons under --stats', () => {
    expect(opt('--stats').stderr).to.include('checked: 1 change compared, 1 wrong, 0 not compared');
  });

  it('saves a command that repeats the failure', () => {
    opt('--on-failure', folder.path('evidence'));
    const { status, stderr } = shell(folder.read('evidence/checked-mix-1/command.sh'));
    expect(status).to.equal(3);
    expect(stderr).to.include('changed its meaning on @mix');
  });

  it('shows the difference on the page', () => {
    opt('--report', folder.path('page.html'));
    expect(inspect(historyIn(folder.read('page.html')), { depth: 12, maxArrayLength: null })).to.include(
      'changed its meaning on @mix',
    );
  });

  it('is reduced by its passes', () => {
    const { stdout } = cli(['reduce', SHAPES, ...flags]);
    expect(stdout).to.include('lshr');
    expect(instructionsIn(stdout)).to.be.at.most(3);
  });
});
