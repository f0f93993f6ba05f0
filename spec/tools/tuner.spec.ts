import { expect } from 'chai';
import { runPipeline, runPipelineAsync } from '../../lib/index.js';
import { asProgram, parse, print } from '../../lib/llvm/index.js';
import { Inlining } from '../../lib/tools/tune/inlining.js';
import { Tuner } from '../../lib/tools/tune/tuner.js';
import { dce } from '../../lib/transforms/dce.js';
import { itWith } from '../support/tools.js';

describe('the search that tune runs', () => {
  const tunerWith = (llc) => new Tuner(parse(''), { opt: { path: 'opt-22' }, llc: { path: llc } });

  itWith(['opt-22', 'llc-14', 'llc-22'], 'changes no convention for an llc that would then lose results', () => {
    const conventions = (llc) => tunerWith(llc).moves.filter(({ name }) => name.startsWith('convention')).length;
    expect([conventions('llc-14'), conventions('llc-22')]).to.eql([0, 2]);
  });

  itWith(['opt-22', 'llc-22'], 'hears of an interruption when it has nothing to compile', async () => {
    const tuner = tunerWith('llc-22');
    const signal = AbortSignal.timeout(1);
    await runPipelineAsync(tuner.program, tuner.search({ seconds: 5, signal }));
    expect(signal.aborted).to.equal(true);
  });

  for (const kind of ['allCalls', 'someCalls']) {
    it(`gives no handler to a call that saves most registers, when it inlines ${kind}`, () => {
      const isInlined = (attributes) => {
        const module = parse(`declare preserve_mostcc void @saver() ${attributes}
          define internal void @middle() { call preserve_mostcc void @saver()  ret void }
          define void @f() personality ptr @f {
            invoke void @middle() to label %on unwind label %pad
            pad: %e = landingpad i32 cleanup  ret void
            on: ret void }`);
        runPipeline(asProgram(module), new Inlining(module)[kind]('inline', dce).pipeline);
        return !print(module).includes('invoke void @middle');
      };
      expect([isInlined(''), isInlined('nounwind')]).to.eql([false, true]);
    });
  }
});
