import { expect } from 'chai';
import { runPipeline } from '../../lib/index.js';
import { asProgram, eraseUnreachableBlocks, replaceTerminator } from '../../lib/llvm/index.js';
import { bodyIn, casesFor, inFunction } from '../support/bodies.js';
import { load } from '../support/ir.js';

const { turns, keeps } = casesFor('simplifycfg');
const EFFECT = 'call void @effect()';
const EXITS = 't:; ret i32 1; e:; ret i32 2';
const addressOf = (block) => ({ globals: `@address = global ptr blockaddress(@f, %${block})` });
const FUZZED = { attributes: 'optforfuzzing' };
const CONVERGENT = { attributes: 'convergent' };

describe('simplifycfg', () => {
  describe('on branches', () => {
    turns('takes the false side', `br i1 false, label %t, label %e; ${EXITS}`, 'ret i32 2');
    turns('folds one with a single target', 'br i1 %c, label %t, label %t; t:; ret i32 1', 'ret i32 1');
    for (const sides of ['label %t, label %e', 'label %e, label %t'])
      turns(`avoids the dead end of ${sides}`, `br i1 %c, ${sides}; t:; ret i32 1; e:; unreachable`, 'ret i32 1');
    turns(
      'inverts one on a negation, with its weights',
      `%n = xor i1 %c, true; br i1 %n, label %t, label %e, !prof !3; ${EXITS}`,
      `%n = xor i1 %c, true; br i1 %c, label %e, label %t, !prof !4; ${EXITS}`,
    );
    for (const other of ['xor i1 %c, false', 'and i1 %c, true'])
      keeps(`inverts none on ${other}`, `%n = ${other}; br i1 %n, label %t, label %e; ${EXITS}`);
  });

  describe('on switches', () => {
    const cases = (condition, list) => `switch i32 ${condition}, label %e [; ${list}; ]`;
    turns('takes the case', `${cases(1, 'i32 1, label %t')}; ${EXITS}`, 'ret i32 1');
    turns('takes the default', `${cases(5, 'i32 1, label %t')}; ${EXITS}`, 'ret i32 2');
    turns(
      'takes the only live target',
      `${cases('%a', 'i32 1, label %t')}; t:; ret i32 1; e:; unreachable`,
      'ret i32 1',
    );
    turns(
      'ends where all targets do',
      `${cases('%a', 'i32 1, label %t')}; t:; unreachable; e:; unreachable`,
      'unreachable',
    );
    const rest = (entries) =>
      `t:; ${EFFECT}; br label %e; e:; %r = phi i32 ${entries}[ 1, %entry ], [ 2, %t ]; ret i32 %r`;
    turns(
      'drops cases that go to the default, and the weights',
      `${cases('%a', 'i32 0, label %e; i32 1, label %t; i32 2, label %e')}, !prof !3; ${rest('[ 1, %entry ], [ 1, %entry ], ')}`,
      `${cases('%a', 'i32 1, label %t')}; ${rest('')}`,
    );

    const chain = ({ first = 'eq i32 %a, 1', second = 'eq i32 %a, 2', extra = '', hints = '', exits = EXITS } = {}) =>
      `%x = icmp ${first}; br i1 %x, label %t, label %n${hints}; n:; ${extra}%y = icmp ${second}; br i1 %y, label %t, label %e; ${exits}`;
    const joined = (list, exits = EXITS) =>
      `%x = icmp eq i32 %a, 1; %0 = freeze i32 %a; ${cases('%0', list)}; ${exits}`;
    turns(
      'joins a chain, without its weights',
      chain({ hints: ', !prof !3' }),
      joined('i32 1, label %t; i32 2, label %t'),
    );
    turns(
      'joins an inequality',
      chain({ second: 'ne i32 %a, 2' }),
      `%x = icmp eq i32 %a, 1; %0 = freeze i32 %a; switch i32 %0, label %t [; i32 2, label %e; ]; ${EXITS}`,
    );
    turns('repeats no case', chain({ second: 'eq i32 %a, 1' }), joined('i32 1, label %t'));
    keeps('joins no tests of two values', chain({ second: 'eq i32 %b, 2' }));
    keeps('joins no ordering', chain({ second: 'ult i32 %a, 2' }));
    keeps('joins no test against a variable', chain({ second: 'eq i32 %a, %b' }));
    keeps('joins nothing across an effect', chain({ extra: `${EFFECT}; ` }));
    keeps(
      'joins no test that has another use',
      chain({ exits: 't:; ret i32 1; e:; %z = zext i1 %y to i32; ret i32 %z' }),
    );
    keeps(
      'joins no edges that bring two values',
      chain({ exits: 't:; %r = phi i32 [ 1, %entry ], [ 2, %n ]; ret i32 %r; e:; ret i32 2' }),
    );
    const meeting = (entries) => `t:; %r = phi i32 ${entries}; ret i32 %r; e:; ${EFFECT}; br label %t`;
    turns(
      'joins edges that bring one value',
      chain({ exits: meeting('[ 1, %entry ], [ 1, %n ], [ 2, %e ]') }),
      joined('i32 1, label %t; i32 2, label %t', meeting('[ 1, %entry ], [ 2, %e ], [ 1, %entry ]')),
    );
    keeps('joins no block that has another way in', chain({ exits: `t:; ${EFFECT}; br label %n; e:; ret i32 2` }));
    keeps('joins no block whose address is taken', chain(), addressOf('n'));
    keeps('joins nothing for a fuzzer', chain(), FUZZED);
    keeps('joins no terminator that has hints', chain({ hints: ', !llvm.loop !0' }));
    keeps('joins no latch that has hints', chain().replace('label %e', 'label %e, !llvm.loop !0'));
  });

  describe('on selects', () => {
    const triangle = (arm, { type = 'i32', other = '%b', hints = '' } = {}) =>
      `br i1 %c, label %t, label %j${hints}; t:; ${arm}; br label %j; j:; %r = phi ${type} [ ${other}, %entry ], [ %x, %t ]; store ${type} %r, ptr %p; ret i32 0`;
    const flat = (arm, hints = '') =>
      `${arm}; %0 = select i1 %c, i32 %x, i32 %b${hints}; store i32 %0, ptr %p; ret i32 0`;
    const ADD = '%x = add nsw i32 %a, 1';
    const hints = ', !prof !3, !unpredictable !2';
    turns('passes on the weights', triangle(ADD, { hints }), flat(ADD, hints));
    turns('drops what held only under the branch', triangle(`${ADD}, !dereferenceable !2, !odd !2`), flat(ADD));
    for (const arm of ['%x = sdiv i32 %a, 2', '%y = add i32 %a, 1; %x = add i32 %y, 1'])
      turns(`hoists '${arm}'`, triangle(arm), flat(arm));
    const TRAPS = 'udiv (i32 1, i32 ptrtoint (ptr @g to i32))';
    for (const arm of [
      '%x = sdiv i32 %a, -1',
      '%x = urem i32 %a, 0',
      '%x = udiv i32 %a, %b',
      '%x = load i32, ptr %q',
      '%x = call i32 @pure(i32 %a)',
      `%x = add i32 %a, ${TRAPS}`,
      `%x = add i32 %a, add (i32 1, i32 ${TRAPS})`,
      '%z = add i32 %a, 1; %y = add i32 %z, 1; %x = add i32 %y, 1',
    ])
      keeps(`does not hoist '${arm}'`, triangle(arm));
    const STRICT = { attributes: 'strictfp' };
    keeps(
      'hoists no floats under strictfp',
      triangle('%x = sitofp i32 %a to float', { type: 'float', other: '1.0' }),
      STRICT,
    );
    turns('hoists integers under strictfp', triangle(ADD), flat(ADD), STRICT);
    keeps('selects no constant that may trap', triangle(ADD, { other: TRAPS }));
    keeps(
      'selects no aggregate',
      triangle('%x = insertvalue { i32 } poison, i32 %a, 0', { type: '{ i32 }', other: 'zeroinitializer' }),
    );
    keeps('keeps an arm whose address is taken', triangle(ADD), addressOf('t'));
    it('hoists nothing that has a flag which is not known', () => {
      const { module, op } = load(inFunction(triangle(ADD)));
      op('x').setAttribute('odd', true);
      runPipeline(asProgram(module), 'simplifycfg');
      expect(op('x').block.name).to.equal('t');
    });
    keeps('keeps the branch for a fuzzer', triangle(ADD), FUZZED);
    turns(
      'takes an arm on the false side',
      triangle(ADD).replace('%t, label %j', '%j, label %t'),
      flat(ADD).replace('%x, i32 %b', '%b, i32 %x'),
    );

    const diamond = (arm, phis) =>
      `br i1 %c, label %t, label %e; t:; ${arm}; br label %j; e:; %y = add i32 %b, 1; br label %j; j:; ${phis}; ret i32 %r`;
    const PHI = '%r = phi i32 [ %x, %t ], [ %y, %e ]';
    turns(
      'flattens a diamond',
      diamond(ADD, PHI),
      `${ADD}; %y = add i32 %b, 1; %0 = select i1 %c, i32 %x, i32 %y; ret i32 %0`,
    );
    turns(
      'makes none for a value that both arms bring',
      diamond(ADD, '%r = phi i32 [ %x, %t ], [ %y, %e ]; %s = phi i32 [ %a, %t ], [ %a, %e ]; store i32 %s, ptr %p'),
      `${ADD}; %y = add i32 %b, 1; %0 = select i1 %c, i32 %x, i32 %y; store i32 %a, ptr %p; ret i32 %0`,
    );
    keeps('hoists no more than two from both arms', diamond('%z = add i32 %a, 1; %x = add i32 %z, 1', PHI));
    const more =
      '%s = phi i32 [ 1, %t ], [ 2, %e ]; %u = phi i32 [ 3, %t ], [ 4, %e ]; store i32 %s, ptr %p; store i32 %u, ptr %q';
    keeps('makes no more than two', diamond(ADD, `${PHI}; ${more}`));

    const head = 'br label %h; h:; %i = phi i32 [ 0, %entry ], ';
    const latches = (second) =>
      `${head}[ %x, %t ], [ %y, %e ]; store i32 %i, ptr %p; br label %n; n:; %m = call i1 @more(); br i1 %m, label %k, label %o; ` +
      `k:; br i1 %c, label %t, label %e; t:; ${ADD}; br label %h, !llvm.loop !0; e:; %y = add i32 %b, 1; br label %h, !llvm.loop ${second}; o:; ret i32 0`;
    const latch = (hints) =>
      `${head}[ %0, %k ]; store i32 %i, ptr %p; %m = call i1 @more(); br i1 %m, label %k, label %o; ` +
      `k:; ${ADD}; %y = add i32 %b, 1; %0 = select i1 %c, i32 %x, i32 %y; br label %h${hints}; o:; ret i32 0`;
    turns('keeps the hints that two latches share', latches('!0'), latch(', !llvm.loop !0'));
    turns('drops the hints that they do not', latches('!1'), latch(''));
  });

  describe('on loop hints', () => {
    const loop = (rest) => `br label %h; h:; %m = call i1 @more(); ${rest}; o:; ret i32 0`;
    const hinted = loop('br i1 %m, label %h, label %o, !llvm.loop !0');
    turns(
      'moves them from an empty latch',
      loop('br i1 %m, label %l, label %o; l:; br label %h, !llvm.loop !0'),
      hinted,
    );
    turns(
      'keeps them past an empty exit',
      loop('br i1 %m, label %h, label %x, !llvm.loop !0; x:; br label %o'),
      hinted,
    );
    turns(
      'keeps them on a folded latch',
      loop('br i1 true, label %h, label %o, !llvm.loop !0'),
      'br label %h; h:; %m = call i1 @more(); br label %h, !llvm.loop !0',
    );
    const nest = (inner, outer, header = `${EFFECT}; `) =>
      `br label %h; h:; ${header}br label %i; i:; %m = call i1 @more(); br i1 %m, label %i, label %l${inner}; l:; ${outer}`;
    keeps('gives the outer loop none of the inner', nest(', !llvm.loop !0', 'br label %h'));
    keeps('gives the inner loop none of the outer', nest('', 'br label %h, !llvm.loop !1'));
    turns(
      'skips a latch where there are none',
      nest('', 'br label %h'),
      `br label %h; h:; ${EFFECT}; br label %i; i:; %m = call i1 @more(); br i1 %m, label %i, label %h`,
    );
    keeps('wakes none that are on no latch', loop('br i1 %m, label %l, label %o, !llvm.loop !1; l:; br label %h'));
    turns(
      'drops them with the back edge',
      nest(', !llvm.loop !0', 'br label %h').replace('i1 %m,', 'i1 false,'),
      `br label %h; h:; ${EFFECT}; %m = call i1 @more(); br label %h`,
    );
    const AGAIN = `${EFFECT}; br label %h`;
    keeps('keeps the empty header around a loop that has some', nest(', !llvm.loop !0', AGAIN, ''));
    keeps('keeps the empty header of a loop that has some', nest('', `${AGAIN}, !llvm.loop !1`, ''));
    keeps('keeps the empty header where threads converge', nest('', AGAIN, ''), CONVERGENT);
    turns(
      'skips it otherwise',
      nest('', AGAIN, ''),
      `br label %i; i:; %m = call i1 @more(); br i1 %m, label %i, label %l; l:; ${EFFECT}; br label %i`,
    );
  });

  describe('on blocks and phis', () => {
    keeps('merges no block whose address is taken', 'br label %n; n:; ret i32 0', addressOf('n'));
    keeps(
      'keeps the heart of a loop first in its block',
      '%e = call token @llvm.experimental.convergence.entry(); br label %n; n:; %l = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %e) ]; ret i32 0',
      {
        ...CONVERGENT,
        globals:
          'declare token @llvm.experimental.convergence.entry()\ndeclare token @llvm.experimental.convergence.loop()',
      },
    );
    const join = (phis, sum) =>
      `br i1 %c, label %t, label %j; t:; ${EFFECT}; br label %j; j:; ${phis}; %r = fadd float ${sum}; ret i32 0`;
    const ENTRIES = 'float [ 1.0, %entry ], [ 2.0, %t ]';
    turns(
      'merges twins, with what both promise',
      join(`%x = phi nnan ${ENTRIES}; %y = phi ${ENTRIES}`, '%x, %y'),
      join(`%x = phi ${ENTRIES}`, '%x, %x'),
    );
    keeps(
      'merges no phis whose edges differ',
      join(`%x = phi ${ENTRIES}; %y = phi float [ 1.0, %t ], [ 2.0, %entry ]`, '%x, %y'),
    );
    keeps(
      'merges no phis whose values differ',
      join(`%x = phi ${ENTRIES}; %y = phi float [ 1.0, %entry ], [ 3.0, %t ]`, '%x, %y'),
    );
    turns(
      'takes no promise for a phi that is unused',
      join(`%x = phi nnan ${ENTRIES}; %y = phi ${ENTRIES}`, '%x, %x'),
      join(`%x = phi nnan ${ENTRIES}`, '%x, %x'),
    );

    const detour = (terminator) =>
      `${terminator}; t:; br label %j; e:; ${EFFECT}; br label %j; j:; %r = phi i32 [ 1, %t ], [ 2, %e ]; ret i32 %r`;
    turns(
      'skips an empty block',
      detour('br i1 %c, label %t, label %e'),
      `br i1 %c, label %j, label %e; e:; ${EFFECT}; br label %j; j:; %r = phi i32 [ 2, %e ], [ 1, %entry ]; ret i32 %r`,
    );
    keeps('skips none whose address is taken', detour('br i1 %c, label %t, label %e'), addressOf('t'));
    turns(
      'turns the edge of a switch',
      detour('switch i32 %a, label %e [; i32 1, label %t; ]'),
      `switch i32 %a, label %e [; i32 1, label %j; ]; e:; ${EFFECT}; br label %j; j:; %r = phi i32 [ 2, %e ], [ 1, %entry ]; ret i32 %r`,
    );
    const invoked = (next, rest) =>
      `%x = invoke i1 @more(); to label %${next} unwind label %u; u:; %e = landingpad i8; cleanup; br label %j; ${rest}`;
    turns('turns the edge of an invoke', invoked('t', 't:; br label %j; j:; ret i32 0'), invoked('j', 'j:; ret i32 0'));
    keeps('turns none into a phi', invoked('t', 't:; br label %j; j:; %r = phi i32 [ 1, %t ], [ 2, %u ]; ret i32 %r'));
    turns(
      'drops a phi of one value',
      join('%x = phi float [ 1.0, %entry ], [ 1.0, %t ]', '%x, %x'),
      `br i1 %c, label %t, label %j; t:; ${EFFECT}; br label %j; j:; %r = fadd float 1.0, 1.0; ret i32 0`,
    );
    keeps(
      'skips none whose phi is used further on',
      `br i1 %c, label %t, label %j; t:; ${EFFECT}; br label %j; j:; %k = phi i32 [ 1, %entry ], [ 2, %t ]; br label %h; h:; store i32 %k, ptr %p; br label %h`,
    );
    keeps('turns no edge of a callbr', detour('callbr void asm "", "!i"(); to label %e [label %t]'));
    keeps(
      'skips none that a phi needs',
      'switch i32 %a, label %j [; i32 1, label %t; ]; t:; br label %j; j:; %r = phi i32 [ 1, %t ], [ 2, %entry ]; ret i32 %r',
    );

    const decided = (decision, exits = EXITS) =>
      `br i1 %c, label %u, label %v; u:; ${EFFECT}; br label %j; v:; ${EFFECT}; br label %j; j:; %k = phi i32 [ 0, %u ], [ %a, %v ]; ${decision}; ${exits}`;
    const TEST = '%n = icmp eq i32 %k, 0; br i1 %n, label %t, label %e';
    const threaded = (decision) =>
      `br i1 %c, label %u, label %v; u:; ${EFFECT}; br label %t; v:; ${EFFECT}; ${decision.replace('%k', '%a')}; ${EXITS}`;
    const SWITCH = 'switch i32 %k, label %e [; i32 0, label %t; ]';
    turns('threads a comparison', decided(TEST), threaded(TEST));
    turns('threads a switch', decided(SWITCH), threaded(SWITCH));
    keeps('threads nothing past an effect', decided(`${EFFECT}; ${SWITCH}`));
    keeps('threads nothing past another comparison', decided(`%n = icmp eq i32 %k, 0; ${SWITCH}`));
    keeps('threads no phi that is used later', decided(TEST, 't:; ret i32 %k; e:; ret i32 2'));
    keeps('threads nothing where threads converge', decided(TEST), CONVERGENT);
    keeps('threads no block whose address is taken', decided(TEST), addressOf('j'));
    keeps(
      'threads no header',
      `br label %j; j:; %k = phi i1 [ true, %entry ], [ %m, %t ]; br i1 %k, label %t, label %e; t:; %m = call i1 @more(); br label %j; e:; ret i32 2`,
    );
  });

  describe('on dead ends', () => {
    turns(
      'drops what surely runs into one',
      `${EFFECT}; store i32 1, ptr %p; %x = load i32, ptr %p; call void @llvm.lifetime.end.p0(ptr %p); unreachable`,
      `${EFFECT}; unreachable`,
    );
    turns(
      'drops a phi before one with its block',
      `br i1 %c, label %t, label %j; t:; ${EFFECT}; br label %j; j:; %r = phi i32 [ 1, %entry ], [ 2, %t ]; store i32 %r, ptr %p; unreachable`,
      `${EFFECT}; unreachable`,
    );
    keeps('keeps a volatile store before one', 'store volatile i32 1, ptr %p; unreachable');
    turns(
      'drops a call after one that never returns',
      `call void @exit(); ${EFFECT}; unreachable`,
      'call void @exit(); unreachable',
    );
    keeps(
      'keeps the return of a musttail call',
      '%x = musttail call i32 @f(i32 %a, i32 %b, i1 %c, ptr %p, ptr %q) noreturn; ret i32 %x',
    );
    keeps('keeps a token', 'call void @exit(); %x = call token @token(); ret i32 0', {
      globals: 'declare token @token()',
    });
  });

  describe('on invokes', () => {
    const invoke = (call, handler) => `invoke ${call}; to label %n unwind label %u; n:; ret i32 0; u:; ${handler}`;
    const CATCH = '%e = landingpad i8; catch ptr null; ret i32 1';
    const SAFE = 'void @effect() nounwind';
    const cleanup = (rest) => invoke('void @effect()', `%e = landingpad i8; cleanup; ${rest}`);
    turns(
      'drops a handler that only resumes',
      cleanup('call void @llvm.lifetime.end.p0(ptr %p); resume i8 %e'),
      `${EFFECT}; ret i32 0`,
    );
    keeps('keeps one that cleans up', cleanup(`${EFFECT}; resume i8 %e`));
    keeps('searches no long one', cleanup(`${'call void @llvm.lifetime.end.p0(ptr %p); '.repeat(16)}resume i8 %e`));
    keeps('keeps one that throws something else', cleanup('resume i8 0'));
    keeps('keeps one that catches', invoke('void @effect()', '%e = landingpad i8; catch ptr null; resume i8 %e'));
    keeps('keeps a funclet', invoke(SAFE, '%e = cleanuppad within none []; cleanupret from %e unwind to caller'));
    keeps('keeps one with an attribute that is not known', invoke(`${SAFE} "odd"`, CATCH));
    for (const name of ['__C_specific_handler', '_except_handler3', '_except_handler4'])
      keeps(`keeps the handler under ${name}`, invoke(SAFE, CATCH), {
        personality: `@${name}`,
        globals: `declare i32 @${name}(...)`,
      });
    const flag = (name, value) => ({ globals: `!llvm.module.flags = !{!4}\n!4 = !{i32 2, !"${name}", i32 ${value}}` });
    keeps('keeps the handler under eh-asynch', invoke(SAFE, CATCH), flag('eh-asynch', 1));
    turns('drops it if that is off', invoke(SAFE, CATCH), `call ${SAFE}; ret i32 0`, flag('eh-asynch', 0));
    turns('drops it under another flag', invoke(SAFE, CATCH), `call ${SAFE}; ret i32 0`, flag('other', 1));
    turns(
      'gives the call its promises, and the jump those of the loop',
      `br label %h; h:; %x = invoke noundef i32 @read(); to label %h unwind label %u, !range !2, !prof !3, !llvm.loop !0; u:; ${CATCH}`,
      'br label %h; h:; %x = call noundef i32 @read(), !range !2; br label %h, !llvm.loop !0',
    );
  });
});

describe('simplifycfg on large functions', () => {
  const numbers = Array.from({ length: 200 }, (_, at) => at);
  const each = (text, separator = '; ') => numbers.map(text).join(separator);

  it('keeps each value with its block when it drops entries from a long phi', () => {
    const { module, op, problems } = load(
      inFunction(
        `br label %b0; ${each((at) => `b${at}:; invoke void @effect() ${at % 3 ? 'nounwind' : ''} to label %b${at + 1} unwind label %u`)}
        b200:; ret i32 0; u:; %r = phi i32 ${each((at) => `[ ${at}, %b${at} ]`, ', ')}; %e = landingpad i8 catch ptr null; ret i32 %r`,
      ),
    );
    const thrower = numbers.map((at) => op('r').successor(at).last);
    runPipeline(asProgram(module), 'simplifycfg');
    const entries = op('r').successors.map((block, index) => [thrower.indexOf(block.last), op('r').operand(index)]);
    expect(entries.filter(([at, value]) => BigInt(at) !== value.integer)).to.eql([]);
    expect(entries).to.have.length(67);
    expect(problems()).to.eql([]);
  });

  it('moves each instruction once when it merges a chain that is written backwards', () => {
    const { module, events, op } = load(
      inFunction(`br label %b200; b0:; ret i32 0; ${each((at) => `b${at + 1}:; ${EFFECT}; br label %b${at}`)}`),
    );
    runPipeline(asProgram(module), 'simplifycfg');
    expect(op('f').regions[0].blocks).to.have.length(1);
    expect(events.filter((event) => event.kind === 'move').length).to.be.within(200, 402);
  });
});

describe('edits to control flow', () => {
  it('replaceTerminator refuses what is no terminator', () => {
    const { op, expectRefused } = load();
    expectRefused('invalid-argument', 'can go to nowhere', () => replaceTerminator(op('x'), null));
  });

  it('replaceTerminator refuses a target that is no successor', () => {
    const { block, expectRefused } = load();
    expectRefused('invalid-argument', 'is not a terminator', () => replaceTerminator(block('one').last, block('two')));
  });

  it('replaceTerminator keeps the phi entries of one edge to its target, and no others', () => {
    const { block, op, problems } = load();
    replaceTerminator(block('entry').last, block('exit'));
    expect(op('r').successors.map((each) => each.name)).to.eql(['entry', 'one', 'next', 'loop']);
    expect(op('i').operandCount).to.equal(1);
    expect(problems()).to.eql([]);
  });

  it('eraseUnreachableBlocks returns those that an address keeps, and gives them poison', () => {
    const { block, op, text } = load(
      inFunction('ret i32 0; d:; %x = add i32 %a, 1; br label %n; n:; ret i32 %x', addressOf('n')),
    );
    expect(eraseUnreachableBlocks(op('f').regions[0])).to.have.ordered.members([block('n')]);
    expect(bodyIn(text())).to.equal('ret i32 0; n:; ret i32 poison');
  });
});
