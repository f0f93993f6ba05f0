import { casesFor } from '../support/bodies.js';

const { turns, keeps } = casesFor('early-cse');

/** A body that computes two values, with something between them, and uses both. */
const both = (first, second = first, between = '') =>
  `%x = ${first}; ${between && `${between}; `}%y = ${second}; %r = sub i32 %x, %y; ret i32 %r`;
const one = (first, between = '') => `%x = ${first}; ${between && `${between}; `}%r = sub i32 %x, %x; ret i32 %r`;
const LOAD = 'load i32, ptr %p';

describe('early-cse', () => {
  describe('on pure instructions', () => {
    turns('swaps the operands of a sum', both('add i32 %a, %b', 'add i32 %b, %a'), one('add i32 %a, %b'));
    keeps('swaps no operands of a subtraction', both('sub i32 %a, %b', 'sub i32 %b, %a'));
    const compare = (x, y) =>
      `%x = icmp ${x} i32 %a, %b; %y = icmp ${y} i32 %b, %a; store i1 %x, ptr %p; store i1 %y, ptr %q; ret i32 0`;
    keeps('swaps no operands of an ordering', compare('sle', 'sle'));
    keeps('tells predicates apart', compare('eq', 'ne'));
    for (const predicate of ['eq', 'ne']) {
      const merged = `%x = icmp ${predicate} i32 %a, %b; store i1 %x, ptr %p; store i1 %x, ptr %q; ret i32 0`;
      turns(`swaps the operands of ${predicate}`, compare(predicate, predicate), merged);
    }
    turns(
      'merges calls, with what both promise',
      both('call noundef i32 @pure(i32 %a)', 'call i32 @pure(i32 noundef %a)'),
      one('call i32 @pure(i32 %a)'),
    );
    keeps(
      'merges no calls that pass values differently',
      both('call i32 @pure(i32 inreg %a)', 'call i32 @pure(i32 %a)'),
    );
    keeps('merges no calls that read', both('call i32 @read()', 'call i32 @read()', 'store i32 1, ptr %p'));
    for (const attribute of ['nomerge', 'strictfp', '[ "deopt"() ]'])
      keeps(`merges no calls with ${attribute}`, both(`call i32 @pure(i32 %a) ${attribute}`));
    for (const attribute of ['byval(i32)', 'inalloca(i32)', 'preallocated(i32)', 'swifterror'])
      keeps(`merges no calls that pass ${attribute}`, both(`call i32 @peek(ptr ${attribute} %p)`));
    turns('merges calls that only pass a pointer', both('call i32 @peek(ptr %p)'), one('call i32 @peek(ptr %p)'));
    for (const attributes of ['presplitcoroutine', '"coroutine.presplit"="0"'])
      keeps(`merges no calls under ${attributes}`, both('call i32 @pure(i32 %a)'), { attributes });
    keeps(
      'merges nothing between siblings',
      'br i1 %c, label %t, label %e; t:; %x = add i32 %a, 1; ret i32 %x; e:; %y = add i32 %a, 1; ret i32 %y',
    );
    turns(
      'merges with what dominates from later in the text',
      'br label %t; e:; %y = add i32 %a, 1; ret i32 %y; t:; %x = add i32 %a, 1; store i32 %x, ptr %p; br label %e',
      'br label %t; e:; ret i32 %x; t:; %x = add i32 %a, 1; store i32 %x, ptr %p; br label %e',
    );
  });

  describe('on loads', () => {
    turns(
      'keeps what both promise',
      both(`${LOAD}, !range !2, !tbaa !2`, `${LOAD}, !tbaa !2`),
      one(`${LOAD}, !tbaa !2`),
    );
    keeps('keeps one that a back end needs', both(LOAD, `${LOAD}, !llvm.preserve.access.index !2`));
    for (const between of [
      'store i32 1, ptr %q',
      'store i8 1, ptr %p',
      'store volatile i32 1, ptr %p',
      'call void @effect()',
      'call void @llvm.lifetime.end.p0(ptr %p)',
      '%z = load atomic i32, ptr %q acquire, align 4',
      '%z = call i32 @peek(ptr inalloca(i32) %p)',
      '%z = call i32 asm sideeffect "", "=r"() memory(none)',
      'br label %n; n:; store volatile i32 1, ptr %q; br i1 %c, label %n, label %m; m:',
    ])
      keeps(`does not look past '${between}'`, both(LOAD, LOAD, between));
    for (const between of [
      'call void @effect() memory(read)',
      '%s = alloca i32; call void @llvm.lifetime.end.p0(ptr %s)',
      'br label %n; n:',
      'switch i32 %a, label %n [; ]; n:',
    ])
      turns(`looks past '${between}'`, both(LOAD, LOAD, between), one(LOAD, between));
    keeps(
      'does not look into a join',
      `%x = ${LOAD}; br label %n; n:; %y = ${LOAD}; store i32 %x, ptr %q; store volatile i32 %y, ptr %p; br label %n`,
    );
    const reads = (count) => Array(count).fill('call void @effect() memory(read)').join('; ');
    turns('looks a hundred instructions back', both(LOAD, LOAD, reads(99)), one(LOAD, reads(99)));
    keeps('looks no further', both(LOAD, LOAD, reads(100)));
    keeps(
      'ends in a loop that nothing enters',
      `ret i32 0; n:; store i32 %x, ptr %p; %x = ${LOAD}; store volatile i32 %x, ptr %q; br label %n`,
    );
  });

  describe('on places that may overlap', () => {
    const beside = (address, type, result) =>
      `%s = ${address}; store i32 1, ptr %p; store ${type} 9, ptr %s; ${result ?? `%x = ${LOAD}; ret i32 %x`}`;
    const at = (bytes) => `getelementptr inbounds i8, ptr %p, i64 ${bytes}`;
    keeps('sees a store to the last byte', beside(at(3), 'i8'));
    keeps('sees a store that ends in the first byte', beside(at(-1), 'i16'));
    turns('looks past the byte after', beside(at(4), 'i8'), beside(at(4), 'i8', 'ret i32 1'));
    turns('looks past the byte before', beside(at(-1), 'i8'), beside(at(-1), 'i8', 'ret i32 1'));
    keeps('trusts no offset that may wrap', beside('getelementptr i8, ptr %p, i64 4', 'i8'));
    keeps('trusts no offset that is variable', beside('getelementptr inbounds [4 x i8], ptr %p, i64 1, i32 %a', 'i8'));
    keeps('trusts no offset from another pointer', beside('getelementptr inbounds i8, ptr %q, i64 4', 'i8'));
    keeps('trusts no size that the triple decides', beside(at(4), 'i8'), { globals: 'target triple = "x86_64"' });
    const objects = (first, second, isKnown = false) =>
      `%s = alloca i32; %t = getelementptr i8, ptr %s, i32 %a; store volatile ptr %t, ptr %p; ` +
      `store i32 1, ptr ${first}; store i32 2, ptr ${second}; ${isKnown ? 'ret i32 1' : `%x = load i32, ptr ${first}; ret i32 %x`}`;
    turns('tells a global from a slot', objects('@g', '%t'), objects('@g', '%t', true));
    turns('tells a slot from a global', objects('%t', '@g'), objects('%t', '@g', true));
    keeps('does not tell a slot from itself', objects('%s', '%t'));
    turns('tells a slot from an argument', objects('%s', '%q'), objects('%s', '%q', true));
    keeps(
      'does not tell a slot from a pointer that was loaded',
      objects('%s', '%u').replace('store i32 1', '%u = load ptr, ptr %q; store i32 1'),
    );
    keeps('does not tell two globals apart', objects('@g', '@h'), { globals: '@h = external global i32' });
  });

  describe('on stores', () => {
    keeps(
      'keeps one that a load may see',
      'store i32 1, ptr %p; %x = load i32, ptr %q; store i32 2, ptr %p; ret i32 %x',
    );
    keeps(
      'keeps one that is seen if a call throws',
      'store i32 1, ptr %p; call void @effect() memory(none); store i32 2, ptr %p; ret i32 0',
    );
    keeps(
      'keeps one that another path sees',
      'store i32 1, ptr %p; br i1 %c, label %t, label %e; t:; store i32 2, ptr %p; ret i32 0; e:; ret i32 1',
    );
    const RECORD = '#dbg_value(i32 %a, !0, !DIExpression(), !1)';
    turns(
      'drops one across a debug record',
      `store i32 1, ptr %p; ${RECORD}; store i32 2, ptr %p; ret i32 0`,
      `${RECORD}; store i32 2, ptr %p; ret i32 0`,
    );
    keeps('keeps a volatile one', 'store i32 1, ptr %p; store volatile i32 1, ptr %p; store i32 1, ptr %p; ret i32 0');
    keeps('keeps a load before one', `%x = ${LOAD}; store i32 2, ptr %p; ret i32 %x`);
    keeps(
      'keeps one after the end of a lifetime',
      '%s = alloca i32; store i32 1, ptr %p; call void @llvm.lifetime.end.p0(ptr %s); store i32 1, ptr %p; ret i32 0',
    );
    turns(
      'drops one that is overwritten after arithmetic',
      'store i32 1, ptr %p; %x = add i32 %a, 1; store i32 %x, ptr %p; ret i32 0',
      '%x = add i32 %a, 1; store i32 %x, ptr %p; ret i32 0',
    );
    turns(
      'merges two of one value, without the type of either',
      'store i32 1, ptr %p, !tbaa !0; store i32 1, ptr %p, !tbaa !1; ret i32 0',
      'store i32 1, ptr %p; ret i32 0',
    );
    keeps(
      'keeps one that a back end needs',
      'store i32 1, ptr %p; store i32 1, ptr %p, !llvm.preserve.access.index !2; ret i32 0',
    );
    turns(
      'drops one of what was loaded',
      `%x = ${LOAD}, !tbaa !0; store i32 %x, ptr %p, !tbaa !0; ret i32 %x`,
      `%x = ${LOAD}, !tbaa !0; ret i32 %x`,
    );
    keeps('keeps one that gives it another type', `%x = ${LOAD}, !tbaa !0; store i32 %x, ptr %p, !tbaa !1; ret i32 %x`);
  });

  describe('on conditions', () => {
    const sides = (first, second) =>
      `br i1 %c, label %t, label %e; t:; %x = select i1 ${first}, i32 1, i32 2; ret i32 %x; e:; br i1 ${second}, label %n, label %n; n:; ret i32 0`;
    turns('knows each side of a branch', sides('%c', '%c'), sides('true', 'false'));
    keeps(
      'tells only branches and selects',
      'br i1 %c, label %t, label %e; t:; store i1 %c, ptr %p; ret i32 0; e:; ret i32 1',
    );
    keeps(
      'knows nothing where both sides meet',
      'br i1 %c, label %t, label %j; t:; br label %j; j:; %x = select i1 %c, i32 1, i32 2; ret i32 %x',
    );
    keeps(
      'knows nothing in code that never runs',
      'br i1 %c, label %t, label %e; t:; ret i32 0; e:; ret i32 1; n:; %x = select i1 %c, i32 1, i32 2; ret i32 %x',
    );
  });
});

describe('dce', () => {
  const { turns, keeps } = casesFor('dce');
  const globals = 'declare i32 @bare()\ndeclare token @token() nounwind willreturn memory(none)';
  for (const call of [
    'i32 @bare() willreturn memory(none)',
    'i32 @bare() nounwind memory(none)',
    'i32 @bare() nounwind willreturn memory(read, argmem: write)',
    'i32 @pure(i32 %a) [ "deopt"() ]',
    'token @token()',
  ])
    keeps(`keeps a call to ${call}`, `%x = call ${call}; ret i32 0`, { globals });
  for (const dead of [
    'call i32 @bare() nounwind willreturn readonly',
    'call i32 @bare() nounwind willreturn readnone',
    'call i32 @peek(ptr byval(i32) %p)',
    'call i32 @wave(i32 %a)',
    'load atomic i32, ptr %p unordered, align 4',
    'alloca i32',
  ])
    turns(`erases ${dead}`, `%x = ${dead}; ret i32 0`, 'ret i32 0', { globals });
});
