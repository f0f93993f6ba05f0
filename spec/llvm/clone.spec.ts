import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import { asProgram, verify } from '../../lib/llvm/index.js';
import { load } from '../support/ir.js';
import { edited } from '../support/kit.js';
import { canonical, compile, itWith, output } from '../support/tools.js';

function addClone(fn) {
  const copy = fn.clone();
  copy.result.setName('copy');
  copy.insertAfter(fn);
  return copy;
}

const DESCRIBED = `define void @f() !dbg !3 { ret void, !dbg !4 }
define void @g() { ret void }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)`;

describe('the clone of a function', () => {
  const SOURCE = `void use(int *);
    static int twice(int x) { int y = x; use(&y); return y + x; }
    int f(int n) {
      struct Local { int a; } local = { n };
      static int calls;
      int array[n];
    again:
      for (int i = 0; i < n; i++) { int inner = twice(i); use(&inner); use(array); }
      use(&local.a);
      if (calls++ < local.a) goto again;
      return calls;
    }`;
  const count = (text, pattern) => text.split(pattern).length - 1;

  for (const passes of ['verify', 'function(declare-to-assign),default<O2>']) {
    itWith(['clang-22', 'opt-22', 'llc-22'], `has debug information of its own, after ${passes}`, () => {
      const before = output('opt-22', ['-S', `-passes=${passes}`], { input: compile(SOURCE, '-g') });
      const after = canonical(edited(before, ({ op }) => addClone(op('f'))));
      for (const own of ['DISubprogram(name: "f"', 'DILocalVariable(name: "inner"', 'DILabel('])
        expect(count(after, own), own).to.equal(2);
      for (const shared of ['DICompileUnit(', 'DISubprogram(name: "twice"', 'name: "y"', 'name: "Local"'])
        expect(count(after, shared), shared).to.equal(1);
      expect(output('llc-22', [], { input: after })).to.include('copy:');
    });
  }

  it('leaves the original as it was', () => {
    const { op } = load(DESCRIBED);
    const subprogram = op('f').attribute('!dbg');
    const copy = addClone(op('f'));
    expect(op('f').attribute('!dbg')).to.equal(subprogram);
    expect(copy.attribute('!dbg')).not.to.equal(subprogram);
    expect([...copy.walk()][0].attribute('!dbg').field('scope')).to.equal(copy.attribute('!dbg'));
  });

  describe('that shares its subprogram', () => {
    const share = ({ op }) => op('g').setAttribute('!dbg', op('f').attribute('!dbg'));

    it('is a problem of both functions', () => {
      const ir = load(DESCRIBED);
      share(ir);
      expect(ir.problems()).to.have.length(2);
      expect(verify(ir.op('g')).map(({ node }) => node)).to.eql([ir.op('g')]);
    });

    it('fails the pass that made it, and is taken back', () => {
      const ir = load(DESCRIBED);
      const { failures } = runPipeline(asProgram(ir.module), { name: 'share', scope: 'root', run: () => share(ir) });
      expect(failures[0].cause).to.include('DISubprogram is also attached');
      expect(ir.problems()).to.eql([]);
    });

    it('is accepted if the debug information has no version, since LLVM then discards it', () => {
      const ir = load(DESCRIBED);
      share(ir);
      ir.module.setAttribute('!llvm.module.flags', undefined);
      expect(ir.problems()).to.eql([]);
    });
  });
});
