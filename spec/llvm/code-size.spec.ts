import { expect } from 'chai';
import { codeSize } from '../../lib/llvm/index.js';
import { inFunction } from '../support/bodies.js';
import { load } from '../support/ir.js';

describe('codeSize', () => {
  const sizeOf = (body) => codeSize(load(inFunction(body)).op('f'));

  it('counts a frame for a definition, and nothing for a declaration or a variable', () => {
    const { module, op } = load(inFunction('ret i32 0'));
    expect(codeSize(op('f'))).to.equal(8);
    expect(codeSize(op('effect'))).to.equal(0);
    expect(codeSize(module)).to.equal(8);
  });

  const BYTES = {
    '%x = add i32 %a, 1': 3,
    '%x = udiv i32 %a, %b': 6,
    'call void @effect()': 5,
    '%x = call i32 @pure(i32 %a)': 7,
    'call void @llvm.lifetime.end.p0(ptr %p)': 0,
    '%x = bitcast i32 %a to float': 1,
    '%s = alloca i8; %x = bitcast ptr %s to ptr': 1,
    '%x = getelementptr [2 x [2 x i8]], ptr %p, i32 %a, i32 1, i32 %b': 5,
    'br label %n; n:; %x = phi i32 [ 1, %entry ]': 3,
    'br i1 %c, label %n, label %n; n:': 3,
    'switch i32 %a, label %n [ i32 1, label %n  i32 2, label %n ]; n:': 12,
    'invoke void @effect() to label %n unwind label %u; u:; %e = landingpad i8 cleanup; unreachable; n:': 11,
  };
  for (const [body, bytes] of Object.entries(BYTES))
    it(`gives ${bytes} for ${body}`, () => expect(sizeOf(`${body}; ret i32 0`) - sizeOf('ret i32 0')).to.equal(bytes));
});
