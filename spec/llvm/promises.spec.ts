import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { promises } from '../../lib/llvm/index.js';
import { ATTRIBUTES, FLAGS, METADATA } from '../../lib/llvm/promises/table.js';
import { bodyIn, inFunction } from '../support/bodies.js';
import { load } from '../support/ir.js';
import { projectPath } from '../support/tools.js';

/** The instructions of a body, and a way to see one of them as text. */
function instructions(body, globals = '') {
  const ir = load(inFunction(body, { globals }));
  const ops = [...ir.op('f').walk()];
  const line = (op) =>
    bodyIn(ir.text())
      .replace(/\w+:; /g, '')
      .split('; ')[ops.indexOf(op)];
  return { ...ir, ops, line };
}

describe('promises', () => {
  for (const [heading, table] of Object.entries({ Metadata: METADATA, Flags: FLAGS, Attributes: ATTRIBUTES })) {
    it(`follow the manual's table of ${heading.toLowerCase()}`, () => {
      const section = readFileSync(projectPath('docs/reference/promises.md'), 'utf8')
        .split(`## ${heading}`)[1]
        .split('##')[0];
      const documented = {};
      for (const row of section.match(/^\|.*/gm).slice(2)) {
        const [, moved, merged, inlined, expanded, replaced, kinds] = row.split(/\s*\|\s*/);
        for (const kind of kinds.replaceAll('`', '').split(', '))
          documented[kind] = { moved, merged, inlined, expanded, replaced };
      }
      expect({ ...Object.fromEntries(table.known), 'any other': table.unknown }).to.eql(documented);
    });
  }

  const CALLEES = 'declare i32 @odd() "odd"\ndeclare i32 @twice() returns_twice\ndeclare i32 @once() noduplicate';
  for (const [instruction, allowed] of [
    ['add nsw i32 %a, %b, !odd !2', 'Move Merge Inline Expand Replace'],
    ['call i32 @odd() "no-builtin-memcpy"', 'Move Merge Inline Expand Replace'],
    ['call i32 @pure(i32 %a) "odd"', 'Merge'],
    ['call i32 @pure(i32 "odd" %a)', 'Merge'],
    ['call "odd" i32 @pure(i32 %a)', 'Merge'],
    ['call i32 @pure(i32 %a) [ "deopt"() ]', 'Merge Inline Replace'],
    ['call i32 @pure(i32 %a) nomerge', 'Move Inline Expand Replace'],
    ['call i32 @wave(i32 %a)', 'Inline Expand Replace'],
    ['call i32 @once()', 'Expand Replace'],
    ['call i32 @twice()', 'Replace'],
    ['musttail call i32 @pure(i32 %a)', ''],
    ['load volatile i32, ptr %p', 'Inline'],
    ['load atomic i32, ptr %p unordered, align 4', 'Inline'],
  ]) {
    it(`of '${instruction}' allow: ${allowed || 'nothing'}`, () => {
      const [op, twin] = instructions(`%x = ${instruction}; %y = ${instruction}; ret i32 %x`, CALLEES).ops;
      const edits = ['Move', 'Merge', 'Inline', 'Expand', 'Replace'];
      expect(edits.filter((edit) => promises[`allow${edit}`](op, twin)).join(' ')).to.equal(allowed);
    });
  }

  it('stop at a flag that is not known', () => {
    const [op] = instructions('%x = add i32 %a, %b; ret i32 %x').ops;
    op.setAttribute('odd', true);
    expect(promises.allowMove(op)).to.equal(false);
  });

  it('that held only in the old place go with a move, and come back with a revert', () => {
    const { ops, line, roundTrip } = instructions(
      '%x = tail call noundef zeroext i32 @peek(ptr nonnull align 4 dereferenceable(4) %p) nounwind, !range !2, !noundef !2, !odd !2; ret i32 %x',
    );
    roundTrip(() => promises.forMove(ops[0], ops[1]));
    expect(line(ops[0])).to.equal('%x = call zeroext i32 @peek(ptr align 4 %p), !range !2');
  });

  it('take the location of a new block, which a call needs if it had one', () => {
    const { ops, line } = instructions(
      'br label %n, !dbg !0; n:; br label %m; m:; %x = add i32 %a, 1, !dbg !1; %y = call i32 @read(), !dbg !1; ret i32 %x, !dbg !2',
    );
    const [located, bare, add, call, near] = ops;
    const locationAfter = (op, place) => {
      promises.forMove(op, place);
      return line(op).split('!dbg ')[1];
    };
    expect(locationAfter(add, near)).to.equal('!1');
    expect(locationAfter(add, located)).to.equal('!0');
    expect(locationAfter(add, bare)).to.equal(undefined);
    expect(locationAfter(call, bare)).to.equal('!1');
    expect(locationAfter(call, located)).to.equal('!0');
  });

  it('are merged argument by argument', () => {
    const { ops, line } = instructions(
      `%x = call noundef i32 @two(ptr noundef nonnull %p, ptr noundef %q), !dbg !0, !range !2, !tbaa !0, !odd !2; ` +
        `%y = call i32 @two(ptr nonnull %p, ptr noundef %q), !dbg !1, !range !2, !tbaa !1, !noundef !0, !odd !2; ret i32 %x`,
      'declare i32 @two(ptr, ptr)',
    );
    promises.forMerge(ops[0], ops[1]);
    expect(line(ops[0])).to.equal('%x = call i32 @two(ptr nonnull %p, ptr noundef %q), !dbg !0, !range !2');
    expect(ops[0].attribute('returnAttributes')).to.equal(undefined);
  });

  it('on how a value is passed must be the same on both sides of a merge', () => {
    const [x, y] = instructions('%x = call i32 @pure(i32 inreg %a); %y = call i32 @pure(i32 %a); ret i32 %x').ops;
    expect(promises.allowMerge(x, y)).to.equal(false);
    expect(promises.allowMerge(y, x)).to.equal(false);
  });

  it('of one run of the callee go when it is inlined', () => {
    const { ops, line } = instructions('%x = load i32, ptr %p, !dbg !0, !noalias !2, !tbaa !2, !odd !2; ret i32 %x');
    promises.forInline(ops[0]);
    expect(line(ops[0])).to.equal('%x = load i32, ptr %p, !dbg !0, !tbaa !2');
  });

  for (const [old, replacement, passed] of [
    ['br i1 %c, label %h, label %o', 'br i1 %c, label %h, label %o', '!annotation !prof !llvm.loop'],
    ['br i1 %c, label %h, label %o', 'br i1 true, label %h, label %o', '!annotation !llvm.loop'],
    ['br i1 %c, label %h, label %o', 'br label %o', '!annotation'],
    ['br i1 %c, label %h, label %o', 'br i1 %c, label %h, label %outer', '!annotation !prof'],
    ['br i1 %c, label %h, label %o', 'switch i1 %c, label %o []', '!annotation'],
    ['br label %o', 'br label %o', '!annotation'],
    ['switch i32 %a, label %o [ i32 1, label %o ]', 'switch i32 %a, label %o [ i32 1, label %o ]', '!annotation !prof'],
    ['switch i32 %a, label %o [ i32 1, label %o ]', 'switch i32 %a, label %o [ i32 2, label %o ]', '!annotation'],
  ]) {
    it(`pass from '${old}' to '${replacement}': ${passed}`, () => {
      const { block } = instructions(
        `br label %outer; outer:; br label %h; h:; ${old}, !annotation !2, !prof !3, !llvm.loop !0, !range !2, !odd !2; ` +
          `spare:; ${replacement}; o:; ret i32 0`,
      );
      promises.forReplace(block('h').last, block('spare').last);
      expect([...block('spare').last.attributes.keys()].join(' ')).to.equal(passed);
    });
  }

  it('pass from call to call, apart from those that an invoke cannot have', () => {
    const { ops, line } = instructions(
      '%x = tail call noundef i32 @read(), !range !2; %y = tail call i32 @read(); ret i32 0',
    );
    promises.forReplace(ops[0], ops[1]);
    expect(line(ops[1])).to.equal('%y = call noundef i32 @read(), !range !2');
  });

  for (const [before, after] of [
    ['!{!"branch_weights", i32 1, i32 90}', '!{!"branch_weights", i32 90, i32 1}'],
    ['!{!"branch_weights", !"expected", i32 -20, i32 1}', '!{!"branch_weights", !"expected", i32 1, i32 -20}'],
    ['!{!"branch_weights", i32 1}', 'undefined'],
    ['!{!"VP", i32 1, i32 2}', 'undefined'],
  ]) {
    it(`turn ${before} into ${after} for an inversion`, () => {
      const [op] = instructions(`%x = select i1 %c, i32 %a, i32 %b, !prof ${before}; ret i32 %x`).ops;
      promises.forInvert(op);
      expect(String(op.attribute('!prof'))).to.equal(after);
    });
  }
});
