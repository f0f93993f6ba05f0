import { expect } from 'chai';
import { changeAnnotator, InsertionPoint } from '../../lib/index.js';
import * as llvm from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { load } from '../support/ir.js';
import { canonical, canonicalMlir, fixture, itWith } from '../support/tools.js';

const HOOKS = [
  'beforeFunction',
  'afterFunction',
  'beforeBlock',
  'afterBlock',
  'beforeOperation',
  'afterOperation',
  'argument',
];
const everywhere = (text) => Object.fromEntries(HOOKS.map((hook) => [hook, () => text(hook)]));
const hostile = everywhere(() => 'one\ntwo\rthree "*/ \0 \u2028 }');

describe('the annotating printer', () => {
  it('calls each hook in its place, and composes annotators', () => {
    const module = llvm.parse('define void @f(i8 %a, ...) { ret void }');
    const annotators = [everywhere((hook) => hook), { argument: (each, spelling) => `is ${spelling.nameOf(each)}` }];
    expect(llvm.print(module.regions[0].first.first, { annotators }).split('\n')).to.eql([
      '; beforeFunction',
      'define void @f(',
      '    i8 %a,  ; argument',
      '      ; is %a',
      '    ...',
      ') {',
      '; beforeBlock',
      '  ; beforeOperation',
      '  ret void  ; afterOperation',
      '  ; afterBlock',
      '}',
      '; afterFunction',
      '',
    ]);
  });

  for (const [name, dialect, tool, judge] of [
    ['language.ll', llvm, 'opt-22', canonical],
    ['generic.mlir', mlir, 'mlir-opt-22', canonicalMlir],
  ]) {
    const annotated = () => dialect.print(dialect.parse(fixture(name)), { annotators: [hostile] });
    it(`keeps ${name} readable whatever the annotations hold`, () =>
      expect(dialect.print(dialect.parse(annotated()))).to.equal(fixture(name)));
    itWith(tool, `keeps ${name} readable for ${tool}`, () => expect(judge(annotated())).to.equal(judge(fixture(name))));

    it(`maps the nodes of ${name} to their lines and columns`, () => {
      const { module } = load(fixture(name), dialect);
      const positions = new Map();
      const lines = dialect.print(module, { annotators: [hostile], positions }).split('\n');
      const textAt = (node) => lines[positions.get(node).line - 1].slice(positions.get(node).column - 1);
      for (const op of module.walk()) {
        if (op.parent !== module) expect(textAt(op)).to.include(op.name).and.match(/^\S/);
        for (const each of op.block.arguments)
          expect(textAt(each))
            .to.include(each.name ?? '%')
            .and.include(String(each.type));
      }
    });
  }

  it('marks what a checkpoint changed, with the pass, and shows what it removed in its old place', () => {
    const { module, context, tracker, op, value, block } = load();
    const checkpoint = tracker.checkpoint();
    const builder = new llvm.LlvmBuilder(context);
    builder.setInsertionPoint(InsertionPoint.before(op('y')));
    tracker.transact(() => op('y').replaceWith(builder.binary('shl', value('x'), value('b'), { name: 'new' })), {
      label: 'combine',
    });
    tracker.transact(() => (op('z').moveBefore(block('two').last), builder.freeze(value('a')).definition.erase()), {
      label: 'sink',
    });
    tracker.transact(() => block('next').mergeIntoPredecessor(), { label: 'merge' });
    const text = llvm.print(module, { annotators: [changeAnnotator(checkpoint)] });
    expect(text)
      .to.include(
        '%new = shl i32 %x, %b  ; [inserted] combine\n  ; [removed] combine: %<y> = mul i32 %x, %x\n  %unused',
      )
      .and.include('store i32 %new, ptr @g, align 4  ; [changed] combine')
      .and.include('%z = sub i32 %x, %a  ; [moved] sink')
      .and.include('; [removed] merge: block %<next>\n; [removed] merge: %<only> = phi i32 [ %z, %two ]\nloop:')
      .and.not.include('freeze');
  });
});
