import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';

export const TIDY = 'fixpoint(instsimplify,early-cse,simplifycfg,dce)';
export const CLEAN = `mem2reg,${TIDY}`;
export const FULL = `${CLEAN},inline(${TIDY}),globaldce`;
export const LOOPS = `${CLEAN},loop-simplify,indvars,loop-deletion,${CLEAN}`;

/** The text after a pipeline in which no pass fails. */
export function optimise(text, pipeline, dialect = llvm) {
  const module = dialect.parse(text);
  expect(runPipeline(dialect.asProgram(module), pipeline).failures.map((each) => each.cause)).to.eql([]);
  expect(dialect.verify(module).map((each) => each.message)).to.eql([]);
  return dialect.print(module);
}

/** A pass that edits each instruction with this name. */
export const onEach = (opcode, edit, name = 'planted') => ({
  name,
  run(unit) {
    for (const op of unit.walk()) if (op.name === opcode) edit(op);
  },
});

export const swapOperands = (op) => op.operands.reverse().forEach((each, index) => op.setOperand(index, each));

export const instructionsIn = (text) => text.match(/^ {2}[^\] #]/gm)?.length ?? 0;
