import { expect } from 'chai';
import { bodyIn, inFunction } from '../support/bodies.js';
import { optimise } from '../support/pipelines.js';

const globals = `declare void @llvm.dbg.declare(metadata, metadata, metadata)
!4 = distinct !DISubprogram(name: "f")
!5 = !DILocalVariable(name: "v", scope: !4)
!6 = !DILocation(line: 1, scope: !4)`;

const record = (kind, value, expression = '') => `#dbg_${kind}(${value}, !5, !DIExpression(${expression}), !6)`;
const call = (kind, value) =>
  `call void @llvm.dbg.${kind}(metadata ${value}, metadata !5, metadata !DIExpression()), !dbg !6`;

describe('mem2reg, on the variable that lives in a slot,', () => {
  const promoted = (declaration, rest = 'ret i32 0') =>
    bodyIn(
      optimise(inFunction(`%s = alloca i32; ${declaration}; store i32 %a, ptr %s; ${rest}`, { globals }), 'mem2reg'),
    );

  it('says what each store puts there, in the form of the declaration', () => {
    expect(promoted(record('declare', 'ptr %s'))).to.equal(`${record('value', 'i32 %a')}; ret i32 0`);
    expect(promoted(call('declare', 'ptr %s'))).to.equal(`${call('value', 'i32 %a')}; ret i32 0`);
  });

  const fragment = 'DW_OP_LLVM_fragment, 32, 32';

  it('keeps a fragment', () => {
    expect(promoted(record('declare', 'ptr %s', fragment))).to.include(record('value', 'i32 %a', fragment));
  });

  it('says nothing where the expression works on the address', () => {
    for (const expression of ['DW_OP_deref', `DW_OP_deref, ${fragment}`])
      expect(promoted(record('declare', 'ptr %s', expression))).to.equal('ret i32 0');
  });

  it('does not take a variable that holds the address for one that lives there', () => {
    expect(promoted(record('value', 'ptr %s'))).to.equal(`${record('value', 'ptr poison')}; ret i32 0`);
  });

  it('describes a phi after the pad of its block', () => {
    const body = promoted(
      record('declare', 'ptr %s'),
      `invoke void @effect() to label %n unwind label %u
      n:; store i32 %b, ptr %s; invoke void @effect() to label %o unwind label %u; o:; ret i32 0
      u:; %e = landingpad i8 cleanup; %v = load i32, ptr %s; ret i32 %v`,
    );
    expect(body).to.include(`%e = landingpad i8; cleanup; ${record('value', 'i32 %s')}; ret i32 %s`);
  });

  it('describes no phi beside a catchswitch', () => {
    const body = promoted(
      record('declare', 'ptr %s'),
      `invoke void @effect() to label %n unwind label %u
      n:; store i32 %b, ptr %s; invoke void @effect() to label %o unwind label %u; o:; ret i32 0
      u:; %w = catchswitch within none [label %h] unwind to caller
      h:; %t = catchpad within %w []; %v = load i32, ptr %s; store i32 %v, ptr %p; catchret from %t to label %o`,
    );
    expect(body).to.include('%s = phi').and.not.include('#dbg_value(i32 %s');
  });
});
