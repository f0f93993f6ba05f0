import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { extract, findGlobal } from '../../lib/llvm/index.js';
import { bodyIn, inFunction } from '../support/bodies.js';
import { load } from '../support/ir.js';
import { FULL, LOOPS, optimise } from '../support/pipelines.js';
import { canonical, compile, fixture, interpret, itWith, projectPath, SHAPES } from '../support/tools.js';

/** For each pass: a title, a body, and the body afterwards. Without that, the body must stay. */
const CASES = {
  dce: [
    ['erases a dead chain', '%x = load i32, ptr %p; %y = call i32 @pure(i32 %x); ret i32 0', 'ret i32 0'],
    [
      'keeps volatile and ordered loads, and unknown calls',
      '%x = load volatile i32, ptr %p; %y = load atomic i32, ptr %p acquire, align 4; call void @effect(); ret i32 0',
    ],
  ],
  mem2reg: [
    [
      'places a phi',
      '%s = alloca i32; store i32 %a, ptr %s; br i1 %c, label %t, label %j; t:; store i32 %b, ptr %s; br label %j; j:; %v = load i32, ptr %s; ret i32 %v',
      'br i1 %c, label %t, label %j; t:; br label %j; j:; %s = phi i32 [ %a, %entry ], [ %b, %t ]; ret i32 %s',
    ],
    [
      'keeps a slot that escapes, is volatile or is punned',
      '%s = alloca i32; %t = alloca i32; %u = alloca i32; store ptr %s, ptr %p; store volatile i32 1, ptr %t; store i8 1, ptr %u; ret i32 0',
    ],
  ],
  instsimplify: [
    ['applies identities', '%x = add i32 %a, %b; %y = sub i32 %x, %b; %z = and i32 -1, %y; ret i32 %z', 'ret i32 %a'],
    [
      'sees through a widened flag',
      '%x = zext i1 %c to i32; %t = icmp ne i32 %x, 0; %r = select i1 %t, i32 %a, i32 %b; ret i32 %r',
      '%r = select i1 %c, i32 %a, i32 %b; ret i32 %r',
    ],
    [
      'folds floats',
      '%x = sitofp i32 3 to float; %y = fdiv float %x, 2.0; store float %y, ptr %p; ret i32 0',
      'store float 1.500000e+00, ptr %p; ret i32 0',
    ],
    [
      'does not turn undef into what may be poison',
      'br i1 %c, label %t, label %j; t:; br label %j; j:; %x = phi i32 [ %a, %entry ], [ undef, %t ]; ret i32 %x',
    ],
    [
      'keeps a freeze of what may be poison, and a load of a variable',
      '%x = load i32, ptr @g; %y = freeze i32 %x; ret i32 %y',
    ],
  ],
  'early-cse': [
    [
      'drops a flag that only one has',
      '%x = add nsw i32 %a, %b; %y = add i32 %b, %a; %r = mul i32 %x, %y; ret i32 %r',
      '%x = add i32 %a, %b; %r = mul i32 %x, %x; ret i32 %r',
    ],
    [
      'forwards a store, and drops one that is overwritten',
      'store i32 %a, ptr %p; store i32 %b, ptr %p; %x = load i32, ptr %p; ret i32 %x',
      'store i32 %b, ptr %p; ret i32 %b',
    ],
    [
      'does not look past a store that may alias',
      'store i32 %a, ptr %p; store i32 %b, ptr %q; %x = load i32, ptr %p; ret i32 %x',
    ],
    [
      'does not look past a fence, or at volatile loads',
      'store i32 %a, ptr %p; fence acquire; %x = load i32, ptr %p; %y = load volatile i32, ptr %p; %r = add i32 %x, %y; ret i32 %r',
    ],
    [
      'does not merge convergent calls',
      '%x = call i32 @wave(i32 %a); %y = call i32 @wave(i32 %a); %r = add i32 %x, %y; ret i32 %r',
    ],
  ],
  simplifycfg: [
    ['folds a constant branch', 'br i1 true, label %t, label %e; t:; ret i32 %a; e:; ret i32 %b', 'ret i32 %a'],
    [
      'forms a select',
      'br i1 %c, label %t, label %j; t:; %x = add i32 %a, 1; br label %j; j:; %r = phi i32 [ %b, %entry ], [ %x, %t ]; ret i32 %r',
      '%x = add i32 %a, 1; %0 = select i1 %c, i32 %x, i32 %b; ret i32 %0',
    ],
    [
      'does not hoist a division',
      'br i1 %c, label %t, label %j; t:; %x = udiv i32 %a, %b; br label %j; j:; %r = phi i32 [ %b, %entry ], [ %x, %t ]; ret i32 %r',
    ],
    [
      'drops what follows a call that never returns',
      'call void @exit(); store i32 1, ptr %p; ret i32 0',
      'call void @exit(); unreachable',
    ],
    ['keeps a call that may not return before unreachable', 'call void @effect(); unreachable'],
    [
      'makes an invoke that cannot throw a call',
      '%x = invoke i32 @pure(i32 %a) to label %n unwind label %u; n:; ret i32 %x; u:; %e = landingpad i8 catch ptr null; ret i32 0',
      '%x = call i32 @pure(i32 %a); ret i32 %x',
    ],
    ['keeps an endless loop', 'br label %x; x:; br label %y; y:; br label %x', 'br label %x; x:; br label %x'],
  ],
};

describe('the passes for LLVM IR', () => {
  for (const [pass, cases] of Object.entries(CASES)) {
    for (const [title, before, after = before] of cases)
      it(`${pass} ${title}`, () => expect(bodyIn(optimise(inFunction(before), pass))).to.equal(after));
  }

  it('globaldce keeps an alias with the comdat that it points into', () => {
    const text =
      '$c = comdat any\n@a = linkonce_odr alias void (), ptr @f\ndefine weak_odr void @f() comdat($c) { ret void }';
    expect(optimise(text, 'globaldce')).to.include('@a = ');
  });

  it('globaldce erases an unused definition only if its linkage lets it go', () => {
    const linkages = 'private internal available_externally linkonce linkonce_odr weak weak_odr common'.split(' ');
    const text = linkages.map((linkage) => `@${linkage} = ${linkage} global i8 0`).join('\n');
    const after = optimise(`${text}\n@plain = global i8 0\n@declared = external global i8`, 'globaldce');
    expect(after.match(/^@\w+/gm)).to.eql(['@weak', '@weak_odr', '@common', '@plain']);
  });

  it('globaldce keeps what a block address, an ifunc, a personality or metadata names, and both of a comdat', () => {
    const text = `$c = comdat any
      @first = linkonce_odr global i8 0, comdat($c)
      @second = weak_odr global i8 0, comdat($c)
      @address = global ptr blockaddress(@labelled, %label)
      @chosen = ifunc void (), ptr @resolver
      define internal void @labelled() { br label %label  label: ret void }
      define internal ptr @resolver() personality ptr @personality { ret ptr null }
      define internal void @kernel() { ret void }
      declare void @personality()
      !kernels = !{!0}
      !0 = !{ptr @kernel}`;
    expect(optimise(text, 'globaldce')).to.equal(load(text).text());
  });

  it('end on an instruction that is its own operand, in a dead block whose address is taken', () => {
    const text = `@address = global ptr blockaddress(@f, %dead)
      define void @f() { entry: ret void
        dead: %x = xor i1 %x, true  br i1 %x, label %dead, label %other
        other: store i8 0, ptr @address  ret void }`;
    expect(optimise(text, FULL)).to.include('blockaddress(@f, %dead)');
  });

  it('globaldce follows linkage, comdats, cycles and llvm.used', () => {
    const text = optimise(
      `$c = comdat any
      @llvm.used = appending global [1 x ptr] [ptr @used]
      @used = internal global i8 0
      @mate = linkonce_odr global i8 0, comdat($c)
      @weak = weak_odr global i8 0, comdat($c)
      @dead1 = private global ptr @dead2
      define linkonce_odr void @dead2() { store i8 0, ptr @dead1  call void @dead3()  ret void }
      declare void @dead3()`,
      'globaldce',
    );
    expect(text.match(/^@\S+|^de.*/gm)).to.eql(['@llvm.used', '@used', '@mate', '@weak']);
  });

  for (const [name, tool] of [
    ['language.ll', 'opt-22'],
    ['debug.ll', 'opt-22'],
    ['typed-pointers.ll', 'opt-14'],
  ]) {
    itWith(tool, `leave ${name} valid for ${tool}`, () => {
      expect(canonical(optimise(fixture(name), `${FULL},${LOOPS}`), tool)).to.include('define');
    });

    itWith(tool, `extract gives a valid module for each function of ${name}, and changes nothing`, () => {
      const { module, events, text } = load(fixture(name));
      for (const op of module.walk())
        if (op.regions[0]?.first) expect(canonical(extract([op]), tool)).to.include(`@${op.result.name}(`);
      expect(events).to.eql([]);
      expect(text()).to.equal(fixture(name));
    });
  }

  it('extract declares what a function refers to, and leaves out the rest', () => {
    const text = extract([findGlobal(load(readFileSync(SHAPES)).module, 'main')]);
    expect(text)
      .to.match(/^declare .*@mix\(/m)
      .and.not.include('@llvm.expect');
    expect(text.match(/^define/gm)).to.have.length(1);
  });

  itWith(['clang-22', 'lli-22'], 'keep a C program, its variables and its debug information true', () => {
    const source = compile(readFileSync(projectPath('docs/examples/shapes.c')), '-g');
    const output = optimise(source, `${FULL},${LOOPS}`);
    expect(canonical(output)).to.include('#dbg_value').and.include('inlinedAt').and.not.include('alloca');
    expect(interpret(output)).to.eql(interpret(source));
  });
});
