import { expect } from 'chai';
import * as tools from '../lib/external/index.js';
import * as fuzz from '../lib/fuzz/index.js';
import * as core from '../lib/index.js';
import * as llvm from '../lib/llvm/index.js';
import * as mlir from '../lib/mlir/index.js';
import { bisect, reduce } from '../lib/reduce/index.js';
import { HistoryReport } from '../lib/report/index.js';

describe('an option that is not known', () => {
  const odd = { odd: 1 };
  const yes = () => true;
  const CALLS = {
    runPipeline: ({ program }) => core.runPipeline(program, 'dce', odd),
    runPipelineAsync: ({ program }) => core.runPipelineAsync(program, 'dce', odd),
    fixpoint: () => core.fixpoint(core.dce, odd),
    search: () => core.search([core.dce], odd),
    'a move': () => core.search([{ pipeline: core.dce, ...odd }]),
    'Tracker.of': ({ context }) => core.Tracker.of(new core.Tracker(context).context, odd),
    transact: ({ context }) => core.Tracker.of(context).transact(yes, odd),
    transactAsync: ({ context }) => core.Tracker.of(context).transactAsync(yes, odd),
    on: ({ context }) => context.on('set', yes, odd),
    isChange: () => core.isChange(odd),
    track: ({ context }) => core.track(context, {}, odd),
    capture: ({ context }) => core.capture(context, {}, yes, odd),
    captureProgram: ({ context }) => core.captureProgram(context, {}, odd),
    dump: () => core.dump({}, odd),
    'Operation.create': ({ context }) => core.Operation.create(context, mlir.mlir, 'a.b', odd),
    Block: ({ context }) => new core.Block(context, odd),
    Visitor: ({ module }) => new core.Visitor(yes).run(module, {}, odd),
    replayJournal: ({ module }) => core.replayJournal(module, llvm.journalCodec, '', odd),
    parse: () => llvm.parse('', odd),
    print: ({ module }) => llvm.print(module, odd),
    asProgram: ({ module }) => llvm.asProgram(module, odd),
    inline: () => llvm.inline(core.dce, odd),
    changeSignature: ({ fn }) => llvm.changeSignature(fn, odd),
    LlvmBuilder: ({ context }) => new llvm.LlvmBuilder(context, odd),
    binary: ({ builder, a }) => builder.binary('add', a, a, odd),
    alloca: ({ builder, a }) => builder.alloca(a.type, odd),
    store: ({ builder, a }) => builder.store(a, builder.alloca(a.type), odd),
    call: ({ builder, fn, a }) => builder.call(fn.result, [a], odd),
    globalVariable: ({ builder, module, a }) => builder.globalVariable(module, 'g', a.type, odd),
    "MLIR's parse": () => mlir.parse('', odd),
    "MLIR's reconcile": () => mlir.reconcile(mlir.parse(''), '', odd),
    declareOperations: ({ context }) => mlir.declareOperations(context, { 'a.b': odd }),
    llvmModule: () => fuzz.llvmModule(odd),
    llvmPassProperties: () => fuzz.llvmPassProperties('dce', odd),
    interpret: ({ module }) => fuzz.interpret(module, 'f', [0n], odd),
    bisect: ({ program }) => bisect(program, 'dce', yes, odd),
    reduce: ({ module }) => reduce(module, yes, odd),
    HistoryReport: ({ module }) => new HistoryReport(module, odd),
    llvm: () => tools.llvm('gvn', odd),
    toolPass: () => tools.toolPass('a', 'cat', odd),
  };
  for (const [name, call] of Object.entries(CALLS)) {
    it(`is refused by ${name}`, async () => {
      const module = llvm.parse('define internal void @f(i8 %a) { ret void }');
      const { context } = module;
      const { op: fn, entry, parameters } = llvm.LlvmFunction.allIn(module)[0];
      const builder = new llvm.LlvmBuilder(context);
      builder.setInsertionPoint(core.InsertionPoint.atStart(entry));
      const parts = { module, context, fn, a: parameters[0], builder, program: llvm.asProgram(module) };
      const error = await (async () => call(parts))().catch((thrown) => thrown);
      expect(error).to.be.instanceOf(TypeError);
      expect(error.message).to.include("has no option 'odd'");
    });
  }
});
