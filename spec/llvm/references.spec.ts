import { expect } from 'chai';
import { Constants, findGlobal, Types } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { fixture } from '../support/tools.js';

describe('references in LLVM IR', () => {
  it('follow a replaced global into constant expressions', () => {
    const { value, roundTrip } = load();
    expect(roundTrip(() => value('g').replaceAllUsesWith(value('h'))))
      .to.include('[ptr @h, ptr getelementptr (i8, ptr @h, i64 4)]')
      .and.include('store i32 %y, ptr @h');
  });

  it('follow renamed functions and blocks into block addresses and metadata', () => {
    const { value, roundTrip } = load(fixture('language.ll'));
    const text = roundTrip(() => ['jumps', 'right', 'memory'].forEach((name) => value(name).setName(`${name}2`)));
    expect(text).to.include('blockaddress(@jumps2, %right2)').and.include('!{ptr @memory2, !"kernel"}');
  });

  it('keep a global alive from a constant or a metadata tuple', () => {
    const { op, expectRefused } = load(fixture('language.ll'));
    expectRefused('in-use', "used by 'metadata'", () => op('memory').erase());
    expectRefused('in-use', "used by 'global' @targets", () => op('jumps').erase());
  });

  it('refuse a local value inside a constant, before any use is changed', () => {
    const { value, expectRefused } = load(fixture('language.ll'));
    expectRefused('invalid-argument', 'inside the constant', () => value('shared').replaceAllUsesWith(value('slot')));
  });

  it("give back only A's former uses, its debug record among them, when replacing A by B is reverted", () => {
    const { value, roundTrip, tracker } = load(fixture('debug.ll'));
    expect(roundTrip(() => value('x').replaceAllUsesWith(value('y'))))
      .to.include('#dbg_value(i32 %y')
      .and.include('!DIArgList(i32 %y, i32 %y)');
    tracker.undo();
    expect(value('x').uses.map((use) => use.role)).to.eql(['debug', 'debug']);
    expect(value('y').uses.map((use) => use.user.name)).to.eql(['#dbg_value', 'ret']);
  });

  it('become poison in debug information when their value is erased', () => {
    const { op, roundTrip } = load(fixture('debug.ll'));
    expect(roundTrip(() => ['x', 'counter'].forEach((name) => op(name).erase())))
      .to.include('#dbg_value(i32 poison')
      .and.include('!DIArgList(i32 poison, i32 %y)')
      .and.include('value: ptr poison');
  });

  it('become poison in a debug intrinsic too', () => {
    const { op, roundTrip } = load(`declare void @llvm.dbg.value(metadata, metadata, metadata)
      define void @f() { %x = add i8 1, 1  call void @llvm.dbg.value(metadata i8 %x, metadata !{}, metadata !DIExpression())  ret void }`);
    expect(roundTrip(() => op('x').erase())).to.include('(metadata i8 poison, metadata !{}, metadata !DIExpression())');
  });

  it('leave a global no user after a reverted clone or constant', () => {
    const { context, module, op, value, tracker } = load();
    const types = Types.of(context);
    const checkpoint = tracker.checkpoint();
    op('f').clone(new Map([[value('g'), value('h')]]));
    op('table').setOperand(0, Constants.of(context).aggregate(types.array(2, types.ptr), [value('h'), value('h')]));
    expect(value('h').uses).to.have.length(2);
    checkpoint.revert();
    op('h').erase();
    expect(findGlobal(module, 'h')).to.equal(undefined);
  });
});
