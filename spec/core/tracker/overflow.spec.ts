import { expect } from 'chai';
import { projectPath, run } from '../../support/tools.js';

/** Frames change their size as the engine optimises, and so would the point where the stack ends. These flags fix it. */
const INTERPRETER_ONLY = ['--max-opt=0', '--no-flush-bytecode'];

describe('a stack that really runs out', () => {
  it('leaves the state and the log in agreement, however much room there was', () => {
    const mocha = [projectPath('node_modules/mocha/bin/mocha.js'), '--no-config', '--timeout=0', '--fail-zero'];
    const rounds = projectPath('spec/core/tracker/overflow-rounds.ts');
    const { status, stdout, stderr } = run(process.execPath, [...INTERPRETER_ONLY, '--import=tsx', ...mocha, rounds]);
    expect(status, stdout + stderr).to.equal(0);
  });
});
