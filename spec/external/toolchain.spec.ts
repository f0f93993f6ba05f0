import { expect } from 'chai';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter } from 'node:path';
import { findTool, MissingToolError } from '../../lib/external/toolchain.js';
import { standInTools } from '../support/stand-in-tools.js';
import { scratchFolder } from '../support/tools.js';

describe('finding a tool', () => {
  const folder = scratchFolder();
  const { script } = standInTools(folder);
  let saved;

  beforeEach(() => {
    saved = process.env;
    for (const name of ['first', 'second', 'llvm-14']) mkdirSync(folder.path(name));
    process.env = { PATH: ['absent', 'first', 'second'].map((name) => folder.path(name)).join(delimiter) };
  });
  afterEach(() => (process.env = saved));

  it('takes the newest in the first folder that has one', () => {
    script('second/opt-22', '');
    script('first/opt-9', '');
    folder.write('first/opt-30', 'not executable');
    symlinkSync(script('llvm-14/opt', ''), folder.path('first/opt'));
    expect(findTool('opt').path).to.equal(folder.path('first/opt'));
    const newest = script('first/opt-21', '');
    expect(findTool('opt').path).to.equal(newest);
  });

  it('prefers the variable to the PATH, and the option to both', () => {
    const [onPath, named] = ['first/mlir-opt', 'second/mine'].map((name) => script(name, ''));
    process.env.REWIND_IR_MLIR_OPT = 'mine';
    expect(findTool('mlir-opt').path).to.equal(named);
    expect(findTool('mlir-opt', { path: onPath }).path).to.equal(onPath);
    process.env.REWIND_IR_MLIR_OPT = 'gone';
    expect(() => findTool('mlir-opt')).to.throw(MissingToolError, "'gone', which REWIND_IR_MLIR_OPT names,");
  });
});
