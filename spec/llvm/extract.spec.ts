import { expect } from 'chai';
import { extract, findGlobal, parse } from '../../lib/llvm/index.js';
import { itWith, output } from '../support/tools.js';

const extractF = (source) => extract([findGlobal(parse(source), 'f')]);
const LINUX = 'target triple = "x86_64-unknown-linux-gnu"';
const WINDOWS = 'target triple = "x86_64-pc-windows-msvc"';

/** Each is a module whose `@f` does not compile without something else. */
const NEEDS = {
  'a macro of the assembler': `${LINUX}
    module asm ".macro hello"  module asm ".endm"
    define void @f() { call void asm sideeffect "hello", ""()  ret void }`,
  "what the module's assembly names, through an alias": `${LINUX}
    module asm ".symver old, new@@V1"
    @old = alias void (), ptr @g
    define void @g() { ret void }
    define void @f() { ret void }`,
  'the key of its comdat': `${WINDOWS}
    $key = comdat any
    @key = linkonce_odr global i8 0, comdat
    define internal void @f() comdat($key) { ret void }`,
  'the function whose locals it recovers': `${WINDOWS}
    declare void @llvm.localescape(...)
    define void @g() { %s = alloca i8  call void (...) @llvm.localescape(ptr %s)  ret void }
    define ptr @f(ptr %p) { %s = call ptr @llvm.localrecover(ptr @g, ptr %p, i32 0)  ret ptr %s }`,
  "its back end's metadata": `${LINUX}
    define cc 11 void @f() { ret void }
    !hipe.literals = !{!{!"P_NSP_LIMIT", i32 152}, !{!"AMD64_LEAF_WORDS", i32 24}}`,
  'a type whose name is in needless quotes': `${LINUX}
    %t = type { i8 }  %0 = type { i16 }  %a$b = type { i32 }
    define void @f(ptr byval(%"t"), ptr byval(%0), ptr byval(%a$b)) { ret void }`,
};

describe('extract, of LLVM IR', () => {
  for (const [what, source] of Object.entries(NEEDS)) {
    itWith('llc-22', `gives a function ${what}`, () => {
      const input = extractF(`${source}\ndefine void @unrelated() { ret void }`);
      expect(input).to.not.include('@unrelated');
      expect(output('llc-22', ['-filetype=obj', '-o', '-'], { input })).to.not.equal('');
    });
  }

  it('leaves behind named metadata that is about globals, debug information or the compiler', () => {
    const text = extractF(`define void @f() { ret void }
      !kernels = !{!0, !2}  !files = !{!3}  !llvm.ident = !{!2}
      !0 = !{!1}  !1 = !{ptr @f}  !2 = !{i8 1}  !3 = !DIFile(filename: "a", directory: "")`);
    expect(text.match(/^!.*/gm)).to.eql(['!kernels = !{!0}', '!0 = !{i8 1}']);
  });

  it('brings a type that is named after a string which ends in a percent sign', () => {
    const text = extractF(`%T = type { i32 }
      @s = constant [4 x i8] c"100%"
      define ptr @f() "k"="v" { %a = alloca %T  ret ptr @s }`);
    expect(text).to.include('%T = type');
  });

  it('hides the initializer of a constant that is initialised from outside', () => {
    const text = extractF(`@c = externally_initialized constant i32 1
      define i32 @f() { %v = load i32, ptr @c  ret i32 %v }`);
    expect(text).to.include('@c = external constant i32\n');
  });

  it('lists the compile units when only an instruction has a location', () => {
    const text = extractF(`define void @f() { ret void, !dbg !DILocation(scope: !1) }
      !llvm.dbg.cu = !{!0}
      !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a", directory: ""))
      !1 = distinct !DISubprogram(unit: !0)`);
    expect(text).to.include('!llvm.dbg.cu');
  });
});
