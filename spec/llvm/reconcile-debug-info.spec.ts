import { expect } from 'chai';
import { EditError } from '../../lib/index.js';
import { findGlobal, parse, print, reconcile } from '../../lib/llvm/index.js';

describe('reconcile, of a function with debug information', () => {
  const unit = (id, name, rest = '') =>
    `!${id} = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "${name}", directory: ""), producer: "p"${rest})`;
  const textOf = ({ units, listed = '!1', line = 1 }) => `define void @f() !dbg !0 { ret void }
    !llvm.dbg.cu = !{${listed}}
    !0 = distinct !DISubprogram(name: "f", line: ${line}, unit: !1)
    ${units}`;
  const unitOf = (module) => findGlobal(module, 'f').attribute('!dbg').field('unit');

  it("does not take another file's compile unit for the module's", () => {
    const module = parse(textOf({ units: unit(1, 'a.c') }));
    reconcile(findGlobal(module, 'f'), textOf({ units: unit(1, 'b.c') }));
    expect(String(unitOf(module))).to.include('b.c');
  });

  it('knows the compile units in another order', () => {
    const units = `${unit(1, 'a.c')}\n${unit(2, 'b.c')}`;
    const module = parse(textOf({ units, listed: '!1, !2' }));
    const before = unitOf(module);
    reconcile(findGlobal(module, 'f'), textOf({ units, listed: '!2, !1' }));
    expect(unitOf(module)).to.equal(before);
  });

  it("refuses another subprogram, if a static variable would stay behind in the old one's scope", () => {
    const units = `${unit(1, 'a.c', ', globals: !{!2}')}\n!2 = distinct !DIGlobalVariable(name: "count", scope: !0)`;
    const module = parse(textOf({ units }));
    const before = print(module);
    expect(() => reconcile(findGlobal(module, 'f'), textOf({ units, line: 2 }))).to.throw(EditError, 'subprogram');
    expect(print(module)).to.equal(before);
  });
});
