import { expect } from 'chai';
import { EditError, JournalWriter, ParseError, replayJournal } from '../../lib/index.js';
import { extract, findGlobal, journalCodec, parse, print, reconcile, verify } from '../../lib/llvm/index.js';
import { load, LOOP } from '../support/ir.js';
import { canonical, compile, fixture, itWith, output } from '../support/tools.js';

const opt = (passes, input) => output('opt-22', ['-S', `-passes=${passes}`], { input });

/** Reconciles the module, or these of its functions. It checks the journal and the revert, and lists the events. */
function reconciled(text, source, ...names) {
  const ir = load(text);
  const before = ir.snapshot();
  const targets = names.length === 0 ? [ir.module] : names.map((name) => findGlobal(ir.module, name));
  const read = parse(typeof source === 'function' ? source(targets) : source);
  let journal = '';
  const writer = new JournalWriter(ir.module, journalCodec, (line) => (journal += line));
  ir.tracker.transact(() => targets.forEach((target) => reconcile(target, read)));
  writer.close();
  const result = { text: ir.text(), events: ir.events.map(({ kind, target }) => `${kind} ${target}`) };
  expect(verify(ir.module)).to.eql([]);
  const replayed = parse(text);
  replayJournal(replayed, journalCodec, journal);
  expect(print(replayed)).to.equal(result.text);
  if (result.events.length > 0) ir.tracker.undo();
  ir.expectAt(before);
  return result;
}

/** A function of unnamed values that all look alike. `change` may replace the line of each. */
function chain(length, change = (line) => line) {
  const lines = Array.from({ length }, (_, at) => change(`%${at + 2} = add i32 %${at && at + 1}, %0`, at));
  return `define i32 @f(i32 %0) {\n${lines.join('\n')}\nret i32 %${length + 1}\n}`;
}

describe('reconcile, of an LLVM module', () => {
  it('emits nothing when only the numbers of metadata, groups and types differ', () => {
    const text = (a, b) => `%${a} = type { i8 }  %${b} = type { i16 }
      declare void @g(ptr byval(%${b})) #${a}
      define void @f() #${b} { %s = alloca %${a}, !a !${a}  ret void, !a !${b} }
      attributes #${a} = { cold }  attributes #${b} = { nounwind }
      !${a} = distinct !{!${a}, !${b}}  !${b} = !{!"x"}`;
    expect(reconciled(text(0, 1), text(1, 0)).events).to.eql([]);
  });

  for (const [opcode, events] of [
    ['add nsw', ['set attribute']],
    ['mul', ['insert operation', 'set operand', 'remove operation']],
  ]) {
    it(`turns one of 2,000 look-alike instructions into ${opcode} in a few events`, () => {
      const changed = chain(2000, (line, at) => (at === 1000 ? line.replace('add', opcode) : line));
      expect(reconciled(chain(2000), changed).events).to.eql(events);
    });
  }

  it('tells equal allocas apart by their users, and turns many uses in one event', () => {
    const text = (slots) => `define void @f() {
      ${slots.map((slot) => `%${slot} = alloca i32`).join('\n')}
      ${[1, 2, 3, 4].flatMap((n) => [n, -n].map((value) => `store i32 ${value}, ptr %${slots.includes(n) ? n : 4}`)).join('\n')}
      store i32 0, ptr %4  ret void }`;
    expect(reconciled(text([1, 2, 3, 4]), text([2, 3, 4])).events).to.eql(['replace uses', 'remove operation']);
  });

  it('moves what has moved: an instruction, a block and a function', () => {
    const text = ({ early = '', late = '', order = 'ab', lead = '' }) => {
      const blocks = { a: `a: ${late} ret i32 %x`, b: 'b: ret i32 0' };
      const g = 'declare void @g()';
      return `${lead && g} define i32 @f(i32 %n, i1 %c) { ${early} br i1 %c, label %a, label %b
        ${[...order].map((name) => blocks[name]).join('\n')} } ${lead ? '' : g}`;
    };
    const x = '%x = mul i32 %n, %n';
    const { events } = reconciled(text({ late: x }), text({ early: x, order: 'ba', lead: 'g' }));
    expect(events).to.have.members(['move operation', 'move block', 'move operation']);
  });

  it('renames globals to names that others have had', () => {
    const source = '@b = global i8 1\n@c = global i16 2\n\ndeclare void @a()\n';
    expect(reconciled('@a = global i8 1  @c = global i16 2', source).text).to.equal(source);
  });

  it('renames a global in one event', () => {
    expect(reconciled('@a = global i8 1', '@b = global i8 1').events).to.eql(['set name']);
  });

  it('removes just the parameter that has gone', () => {
    const { events } = reconciled('define i8 @f(i8 %0, i8 %1) { ret i8 %1 }', 'define i8 @f(i8 %0) { ret i8 %0 }');
    expect(events).to.have.members(['set attribute', 'remove argument']);
  });

  it('gives a struct whose fields have changed to all its users', () => {
    const text = (field) => print(parse(`%s = type { ${field} }  %t = type { %s }  @g = global %t zeroinitializer`));
    expect(reconciled(text('i8'), text('i64')).text).to.equal(text('i64'));
  });

  const fences = (second) => `define void @f() { fence acquire, !a !0  fence release, !a !${second}  ret void }
    !0 = distinct !{}  ${second ? '!1 = distinct !{}' : ''}`;

  it('keeps apart two distinct nodes of the source that look alike', () => {
    expect(reconciled(fences(0), fences(1)).text).to.equal(print(parse(fences(1))));
  });

  it('does not split a distinct node of the source in two', () => {
    expect(reconciled(fences(1), fences(0)).text).to.equal(print(parse(fences(0))));
  });

  it('leaves a name hint that the printer has only made unique', () => {
    const ir = load('define i8 @f(i8 %x) { %y = add i8 %x, 1  ret i8 %y }');
    ir.value('y').setName('x');
    reconcile(ir.module, ir.text());
    expect(ir.value('y').name).to.equal('x');
  });

  const REFUSALS = {
    'text that is not IR': [({ module }) => reconcile(module, 'define'), ParseError, 'expected a type'],
    'a source that lacks the function': [
      ({ op }) => reconcile(op('f'), 'declare void @other()'),
      EditError,
      'the source has no such function',
    ],
    'a function as the source for a module': [
      ({ module, op }) => reconcile(module, op('f')),
      TypeError,
      'takes a module as the source',
    ],
    'no source': [({ module }) => reconcile(module, undefined), TypeError, 'as its source'],
    'a variable as the target': [({ op }) => reconcile(op('g'), LOOP), TypeError, 'or a function'],
  };
  for (const [what, [attempt, errorClass, message]] of Object.entries(REFUSALS)) {
    it(`refuses ${what}, and changes nothing`, () => {
      const ir = load(LOOP);
      expect(() => attempt(ir)).to.throw(errorClass, message);
      expect(ir.events).to.eql([]);
    });
  }

  const PROGRAM = `struct point { int x, y; };
    static int square(int n) { return n * n; }
    int total(struct point *p, int n) { int sum = 0; for (int i = 0; i < n; i++) sum += square(p[i].x); return sum; }`;

  const TOOLS = ['opt-22', 'clang-22'];
  let compiled;
  const withDebugInfo = () => (compiled ??= compile(PROGRAM, '-g', '-O1', '-Xclang', '-disable-llvm-passes'));

  itWith(TOOLS, 'emits nothing for debug information that has only been through opt', () => {
    expect(reconciled(withDebugInfo(), opt('verify', withDebugInfo())).events).to.eql([]);
  });

  itWith(TOOLS, 'follows -O2 with debug information, and piles up nothing', () => {
    const optimised = opt('default<O2>', withDebugInfo());
    const once = reconciled(withDebugInfo(), optimised).text;
    expect(canonical(once)).to.equal(canonical(optimised));
    expect(once.match(/^!\d+ =/gm)).to.have.length(optimised.match(/^!\d+ =/gm).length);
    expect(reconciled(once, optimised).events).to.eql([]);
  });
});

describe('reconcile, of an LLVM function', () => {
  it('brings in what the function newly needs, and nothing else', () => {
    const { text } = reconciled(
      'define void @f() { ret void }  define i8 @other() { ret i8 1 }',
      `%new = type { i8 }  %unused = type { i16 }  $c = comdat largest
      @table = constant [1 x ptr] [ptr @helper], comdat($c)  @unused = global i8 0  @named = global i8 0
      declare void @helper(ptr byval(%new)) #0
      define void @f() { %p = load ptr, ptr @table, !a !0  ret void }
      define i8 @other() { ret i8 2 }
      attributes #0 = { cold }  !0 = !{ptr @named}  !1 = !{!"unused"}`,
      'f',
    );
    for (const part of ['%new = type', '$c = comdat largest', '@helper(', '{ cold }', '!{ptr @named}', 'ret i8 1'])
      expect(text).to.include(part);
    expect(text).to.not.include('unused');
  });

  const UNNAMED = `%0 = type { i8 }  %1 = type { i8 }  @0 = internal global i8 0  @1 = internal global i8 0
    define internal i8 @f(ptr byval(%1) %p) { %s = alloca %1  %x = load i8, ptr @1  ret i8 %x }`;

  it('emits nothing for an extract, which hides the linkage and may number the types anew', () => {
    expect(reconciled(UNNAMED, (fns) => extract(fns).replaceAll('%1', '%0'), 'f').events).to.eql([]);
  });

  it('knows unnamed globals and types by their places', () => {
    expect(reconciled(UNNAMED, UNNAMED, 'f').events).to.eql([]);
  });

  it('refuses a source that has only some of the unnamed globals', () => {
    const source = UNNAMED.replace('@0 = internal global i8 0', '').replaceAll('@1', '@0');
    expect(() => reconciled(UNNAMED, source, 'f')).to.throw(EditError, 'only some');
  });

  it('copies a new constant whose name is taken, once, and never a variable', () => {
    const text = (word, zero) => `@str = private unnamed_addr constant [1 x i8] c"${word}"
      @state = internal global [1 x i8] ${zero}
      define ptr @f() { store i8 1, ptr @state  ret ptr @str }`;
    const source = text('b', 'zeroinitializer');
    const once = reconciled(text('a', '[i8 0]'), source, 'f').text;
    expect(once).to.include('@str.1 = private unnamed_addr constant [1 x i8] c"b"').and.include('ret ptr @str.1');
    expect(once).to.include('c"a"').and.not.include('@state.1');
    expect(reconciled(once, source, 'f').events).to.eql([]);
  });

  const PRIVATE_SYMBOLS = {
    'a variable with the same value': () => '@new = private global i32 0',
    'a constant whose address matters': (number) => `@new = private constant i32 ${number}`,
    'a function': (number) => `define internal i32 @new() { ret i32 ${number} }`,
    'a table that leads to one': () => '@new = private unnamed_addr constant ptr @inner  @inner = private global i8 0',
    'a variable that leads to one': () => '@new = private global ptr @inner  @inner = private global i8 0',
  };
  for (const [title, definition] of Object.entries(PRIVATE_SYMBOLS)) {
    it(`gives each function its own, when a tool adds under one name ${title}`, () => {
      const source = (name, number) => `${definition(number)}  define ptr @${name}() { ret ptr @new }`;
      const first = reconciled(
        'define ptr @f() { ret ptr null }  define ptr @g() { ret ptr null }',
        source('f', 1),
        'f',
      );
      const { text } = reconciled(first.text, source('g', 2), 'g');
      expect(text).to.include('@f() {\n  ret ptr @new\n').and.include('@g() {\n  ret ptr @new.1\n');
      expect(text.includes('@inner.1 = ')).to.equal(text.includes('@inner = '));
    });
  }

  it('knows a private variable that the function reaches only now, by its other users', () => {
    const text = (body) =>
      `@state = internal global i8 0  define ptr @get() { ret ptr @state }  define ptr @f() { ${body} }`;
    expect(reconciled(text('ret ptr null'), text('ret ptr @state'), 'f').text).not.to.include('@state.1');
  });

  it('knows the private variable of a callee that the tool has inlined away', () => {
    const variable = '@state = internal global i8 0';
    const before = `${variable}  define internal ptr @get() { ret ptr @state }
      define ptr @f() { %p = call ptr @get()  ret ptr %p }`;
    expect(reconciled(before, `${variable}  define ptr @f() { ret ptr @state }`, 'f').text).not.to.include('@state.1');
  });

  itWith('opt-22', 'declares an intrinsic again if the tool has changed its signature', () => {
    const user = (name) => `define void @${name}() { %s = alloca i8
      call void @llvm.lifetime.start.p0(i64 1, ptr %s)  ret void }`;
    const text = `declare void @llvm.lifetime.start.p0(i64, ptr)  ${user('f')}  ${user('g')}`;
    const once = reconciled(text, opt('verify', text), 'f').text;
    expect(canonical(once).match(/call void @llvm.lifetime.start.p0\(ptr %s\)/g)).to.have.length(2);
    expect(reconciled(once, opt('verify', once), 'f').events).to.eql([]);
  });

  it('refuses to mix typed and opaque pointers', () => {
    const taking = (type) => `define void @f(${type} %p) { ret void }`;
    expect(() => reconciled(taking('i8*'), taking('ptr'), 'f')).to.throw(EditError, 'typed pointers');
  });

  it('refuses a second signature of a plain intrinsic', () => {
    const calling = (type) => `define void @f() { call ${type} @llvm.x86.rdtscp()  ret void }`;
    expect(() => reconciled(calling('i64'), calling('{ i64, i32 }'), 'f')).to.throw(EditError, 'another signature');
  });

  const aligned = (align) => `@g = global i64 0, align ${align}
    define void @f() { store i64 1, ptr @g, align ${align}  ret void }`;

  it('raises the alignment of a variable, since the new code relies on that', () => {
    expect(reconciled(aligned(1), aligned(8), 'f').text).to.include('@g = global i64 0, align 8');
  });

  it('never lowers the alignment of a variable', () => {
    expect(reconciled(aligned(8), aligned(1), 'f').text).to.include('@g = global i64 0, align 8');
  });

  it('shares new plain metadata and groups between functions, but not distinct nodes', () => {
    const ir = load('define void @f() { ret void }  define void @g() { ret void }');
    for (const name of ['f', 'g']) {
      const source = `define void @${name}() #0 { ret void, !a !0, !b !1 }
        attributes #0 = { cold }  !0 = !{i8 1}  !1 = !{!2}  !2 = distinct !{}`;
      reconcile(findGlobal(ir.module, name), source);
    }
    const count = (part) => ir.text().split(part).length - 1;
    expect(count('{ cold }'), 'groups').to.equal(1);
    expect(count('!{i8 1}'), 'plain nodes').to.equal(1);
    expect(count('distinct'), 'distinct nodes').to.equal(2);
  });

  const jumpingTo = (label) => `@t = global ptr blockaddress(@f, %${label})
    define i8 @f(ptr %p) { indirectbr ptr %p, [label %a${label === 'b' ? ', label %b' : ''}]
      a: ret i8 1  ${label === 'b' ? 'b: ret i8 2' : ''} }`;

  it("is given an extract that has the table of the function's block addresses", () => {
    expect(extract([findGlobal(parse(jumpingTo('b')), 'f')])).to.include('@t = global ptr blockaddress(@f, %b)');
  });

  it('makes a table of block addresses follow the blocks', () => {
    expect(reconciled(jumpingTo('b'), jumpingTo('a'), 'f').text).to.include('blockaddress(@f, %a)');
  });

  it('refuses to leave a block address dangling', () => {
    const withoutTable = jumpingTo('a').replace(/.*/, '');
    expect(() => reconciled(jumpingTo('b'), withoutTable, 'f')).to.throw(EditError, 'has its address');
  });

  it('takes the body of another function, and keeps its own name', () => {
    const module = parse('define i8 @f() { ret i8 1 }  define i8 @g() { %x = call i8 @g()  ret i8 %x }');
    reconcile(findGlobal(module, 'f'), findGlobal(module, 'g'));
    expect(print(findGlobal(module, 'f'))).to.equal('define i8 @f() {\n  %x = call i8 @f()\n  ret i8 %x\n}\n');
  });

  itWith('opt-22', 'gives what opt gives for the whole module, from an extract with debug information', () => {
    const text = fixture('debug.ll');
    const result = reconciled(text, (fns) => opt('instcombine', extract(fns)), 'f').text;
    expect(canonical(result)).to.equal(canonical(opt('instcombine', text)));
    expect(result.match(/DICompileUnit/g)).to.have.length(1);
  });
});
