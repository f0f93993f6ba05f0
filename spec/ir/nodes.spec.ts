import { expect } from 'chai';
import { inspect } from 'node:util';
import {
  Block,
  cloneBlocks,
  eraseBlocks,
  eraseOperations,
  InsertionPoint,
  isIrChange,
  Operation,
  summarize,
} from '../../lib/index.js';
import { findGlobal } from '../../lib/llvm/index.js';
import { loadWithToys, toy } from '../support/nodes.js';
import { fixture } from '../support/tools.js';

describe('the nodes of the IR', () => {
  let ir, op, value, block, make, makeBlock, nest, jump, i32, x, a, b, one;
  beforeEach(() => {
    ({ op, value, block, make, makeBlock, nest, jump, i32 } = ir = loadWithToys());
    [x, a, b, one] = [op('x'), value('a'), value('b'), block('one')];
  });
  const names = (nodes) => [...nodes].map((node) => node.name);
  const same = (actual, expected) => expect(actual).to.have.ordered.members(expected);

  describe('when read', () => {
    it('describe themselves briefly, also to the console', () => {
      const nodes = [x, one, a, x.result, op('f'), ir.int(1), new Block(ir.context, { name: '' })];
      const texts = [
        "'add' %x in @f",
        'block %one in @f',
        'argument %a in @f',
        "the result of 'add' %x in @f",
        "'function' @f",
        'i32 1',
        'block',
      ];
      expect(nodes.map(String)).to.eql(texts);
      expect(nodes.map((node) => inspect(node))).to.eql(texts.map((text) => `<${text}>`));
    });

    for (const results of [0, 1, 2]) {
      for (const regions of [0, 2]) {
        it(`can have ${results} results beside ${regions} regions`, () => {
          const each = make('some', [], { results, regions });
          expect(each).to.include({ resultCount: results, isUsed: false });
          expect(each.results).to.have.length(results);
          each.results.forEach((result, index) => expect(result).to.include({ definition: each, index }));
          expect(each.regions).to.have.length(regions);
          for (const region of each.regions) expect(region).to.include({ parent: each, last: null });
          if (results === 0) return;
          x.setOperand(0, each.results.at(-1));
          expect(each.isUsed).to.equal(true);
        });
      }
    }

    it('have no parts unless they are given some', () => {
      const bare = Operation.create(ir.context, toy, 'bare');
      expect(bare).to.deep.include({ operands: [], results: [], successors: [], attributes: new Map() });
    });

    it('know their neighbours', () => {
      expect(one.region).to.include({ first: block('entry'), last: block('exit') });
      expect(one).to.include({ previous: block('entry'), next: block('two') });
    });

    it('know what holds them', () => {
      expect(x.parent).to.equal(op('f'));
      expect(x.result.block).to.equal(block('entry'));
      expect(a).to.include({ definition: null, context: ir.context });
      expect(ir.int(1).block).to.equal(null);
    });

    it('know which argument they are', () => {
      expect(a.index).to.equal(0);
      expect(b.index).to.equal(1);
      expect(a.clone().index).to.equal(-1);
    });

    it('know what they contain', () => {
      for (const holder of [op('f'), op('f').block]) {
        const contained = [x, op('f'), ir.module, null].filter((each) => holder.contains(each));
        same(contained, [x, op('f')]);
      }
    });

    it('know which of two comes first', () => {
      expect(x.isBefore(x)).to.equal(false);
      expect(x.isBefore(op('y'))).to.equal(true);
      expect(op('y').isBefore(x)).to.equal(false);
    });

    it('keep the order of a block through moves to its start and its end', () => {
      const { block: entry } = x;
      for (let round = 0; round < 30; round++) {
        expect(
          entry.operations.slice(1).every((each) => each.previous.isBefore(each) && !each.isBefore(each.previous)),
        ).to.equal(true);
        if (round % 5 === 4) entry.first.moveToEnd(entry);
        else entry.last.moveBefore(entry.first);
      }
    });

    it('know the order of operations that were added before it was first asked for', () => {
      const last = make('last');
      last.insertAtEnd(x.block);
      expect(x.isBefore(op('y'))).to.equal(true);
      expect(op('y').isBefore(last)).to.equal(true);
    });

    it('take edges only from the last operation of a block, and none from a phi', () => {
      expect(names(block('exit').predecessors)).to.eql(['entry', 'entry', 'one', 'next', 'loop']);
      expect(names(block('loop').successors)).to.eql(['exit', 'loop']);
      jump(one).insertBefore(x);
      block('next').last.erase();
      expect([one.predecessors, block('two').predecessors].map(names)).to.eql([['entry'], ['entry']]);
      expect([block('next'), block('exit'), makeBlock('empty')].map((each) => each.successors)).to.eql([[], [], []]);
    });

    it('list uses with their roles and indices', () => {
      const outline = (node) => node.uses.map((use) => `${use.user.name} ${use.role} ${use.index}`);
      expect(outline(value('g'))).to.eql(['global constant 0', 'store operand 1']);
      expect(outline(one)).to.eql(['switch successor 1', 'phi successor 2']);
      op('table').insertOperand(0, a);
      expect(outline(value('g'))[0]).to.equal('global constant 1');
    });

    it('list users once each', () => {
      expect(names(x.result.users)).to.eql(['mul', 'sub', 'xor', 'phi']);
    });

    it('walk nested regions in program order', () => {
      const middle = nest('middle', makeBlock('p', [make('p1'), make('p2')]), makeBlock('q', [make('q1')]));
      makeBlock('r', [make('r1')]).insertAtEnd(middle.regions[1]);
      const outer = nest('outer', makeBlock('s', [make('first'), middle, make('last')]), makeBlock('t'));
      expect(names(outer.walk())).to.eql(['first', 'middle', 'p1', 'p2', 'q1', 'r1', 'last']);
    });

    it('tell the name of an attribute from a value that is spelt the same', () => {
      const each = make('some', [], { attributes: { first: 'second', none: undefined, second: [1] } });
      each.setAttribute('second', [1]);
      each.setAttribute('absent', undefined);
      expect(each.attribute('second')).to.eql([1]);
      expect(ir.events).to.have.length(0);
      for (const list of [[1, 2], [1, 3], [1], 1]) {
        each.setAttribute('second', list);
        expect([...each.attributes]).to.eql([
          ['first', 'second'],
          ['second', list],
        ]);
      }
    });

    it('take their attributes from a Map too', () => {
      expect(make('some', [], { attributes: new Map([['n', false]]) }).attribute('n')).to.equal(false);
    });

    it('have attributes as arguments too, which a clone keeps', () => {
      a.setAttribute('n', i32);
      expect(a.attribute('n')).to.equal(i32);
      expect(a.clone().attributes.get('n')).to.equal(i32);
    });
  });

  describe('when edited', () => {
    it('take an operand or a successor at each index, and give it up again', () => {
      const lists = { Operand: [a, b, x.result, value('y')], Successor: ['entry', 'one', 'two', 'next'].map(block) };
      for (const [list, items] of Object.entries(lists)) {
        const read = (user) => user[`${list.toLowerCase()}s`];
        for (let count = 0; count < items.length; count++) {
          for (let index = 0; index <= count; index++) {
            const [present, added] = [items.slice(0, count), items[count]];
            const user = list === 'Operand' ? make('user', present) : make('user', [], { successors: present });
            user.insertAtEnd(one);
            const indices = () => read(user).map((each) => each.uses.find((use) => use.user === user).index);
            user[`insert${list}`](index, added);
            same(read(user), present.toSpliced(index, 0, added));
            expect(indices()).to.eql([...read(user).keys()]);
            user[`remove${list}`](index);
            same(read(user), present);
            expect(indices()).to.eql([...present.keys()]);
            expect(added.users.includes(user)).to.equal(false);
            user.erase();
          }
        }
      }
    });

    it('use nothing while they are detached', () => {
      const user = make('user', [a]);
      user.insertOperand(1, b);
      user.setOperand(0, b);
      expect(b.users).not.to.include(user);
      user.insertAfter(x);
      expect(b.uses.slice(-2).map((use) => use.user === user && use.index)).to.eql([0, 1]);
    });

    it('restore use lists in which the uses of one operation are mixed with others', () => {
      const [table] = op('table').operands;
      const users = [0, 1].map(() => make('user', [table, b, b, b, table], { successors: [one, one] }));
      for (const user of users) user.insertAtEnd(one);
      for (const index of [3, 1, 2]) {
        for (const user of users) [a, b].forEach((each) => user.setOperand(index, each));
      }
      const before = ir.snapshot();
      for (const edit of [
        () => users[0].erase(),
        () => op('table').erase(),
        () => op('table').removeOperand(0),
        () =>
          users[0].setOperand(
            0,
            op('table')
              .clone(new Map([[value('g'), value('h')]]))
              .operand(0),
          ),
      ]) {
        ir.tracker.transact(edit, { keepIf: () => false });
        ir.expectAt(before);
      }
    });

    it('are replaced inside constants', () => {
      expect(ir.roundTrip(() => value('g').replaceAllUsesWith(value('h')))).to.include(
        '[ptr @h, ptr getelementptr (i8, ptr @h',
      );
      expect(value('g').uses).to.eql([]);
      expect(value('h').uses).to.have.length(2);
    });

    it('are replaced by constants that hold others', () => {
      const other = loadWithToys(`@g = global i8 0  @h = global i8 0  @p = global ptr getelementptr (i8, ptr @g, i64 1)
        define void @f() { store ptr @h, ptr @h  ret void }`);
      other.roundTrip(() => other.value('h').replaceAllUsesWith(other.op('p').operand(0)));
      expect(other.value('g').uses.map((use) => `${use.role} ${use.index}`)).to.eql([
        'constant 0',
        'constant 0',
        'constant 1',
      ]);
    });

    it('are replaced result by result', () => {
      const pair = make('pair', [], { results: 2 });
      pair.insertBefore(x);
      pair.results.forEach((result, index) => x.setOperand(index, result));
      expect(ir.roundTrip(() => pair.replaceWith([b, a]))).to.include('add nsw i32 %b, %a');
      expect(pair.results.map((result) => result.erased)).to.eql([true, true]);
    });

    it('are replaced by an operation that is in place', () => {
      expect(ir.roundTrip(() => op('y').replaceWith(x))).to.include('store i32 %x');
    });

    it('keep their name when a global of another name replaces them', () => {
      const copy = op('h').clone();
      copy.result.setName('copy');
      op('h').replaceWith(copy);
      expect(value('h').name).to.equal('h');
    });

    it('keep the table of globals true', () => {
      const find = (name) => findGlobal(ir.module, name);
      value('g').setName('new');
      value('h').setName('');
      op('table').remove();
      expect(find('g')).to.equal(undefined);
      expect(find('new')).to.equal(op('g'));
      expect(find('h')).to.equal(undefined);
      expect(find('table')).to.equal(undefined);
      expect(value('h').name).to.equal(undefined);
      const pair = make('pair', [], { results: 2 });
      pair.insertAfter(op('g'));
      pair.results[0].setName('f');
      pair.moveAfter(op('f'));
      ir.tracker.undo();
      same(['g', 'h', 'table', 'f'].map(find), ['g', 'h', 'table', 'f'].map(op));
    });

    it('merge a block whose arguments come from a jump', () => {
      const tail = makeBlock('tail', [], 1);
      const user = make('user', tail.arguments);
      user.insertAtEnd(tail);
      const head = makeBlock('head', [jump(tail, a)]);
      for (const each of [tail, head]) each.insertAfter(one);
      tail.mergeIntoPredecessor();
      same(head.operations, [user]);
      expect(user.operand(0)).to.equal(a);
      expect(tail.erased).to.equal(true);
      expect(tail.arguments[0].erased).to.equal(true);
    });

    it('split a block with no branch between the parts, in a dialect that makes none', () => {
      const user = make('user');
      const head = makeBlock('head', [user]);
      head.insertAfter(one);
      const tail = head.splitBefore(user);
      expect(tail.first).to.equal(user);
      expect(head.first).to.equal(null);
    });

    it('erase detached containers, from the inside out', () => {
      const [inner, spare] = [make('inner'), makeBlock('spare', [], 1)];
      const deep = makeBlock('deep', [inner], 1);
      const outer = nest('outer', makeBlock('body', [nest('middle', deep)]));
      ir.events.length = 0;
      eraseBlocks([spare, spare]);
      outer.erase();
      expect(ir.events.map(({ kind, target, node }) => `${kind} ${target} ${node.name}`)).to.eql([
        'set erased spare',
        'remove operation inner',
        'remove block deep',
        'remove operation middle',
        'remove block body',
        'set erased outer',
      ]);
      expect([inner.result, deep.arguments[0], spare.arguments[0], outer].every((node) => node.erased)).to.equal(true);
    });

    it('erase globals that use each other', () => {
      eraseOperations([op('g'), op('f'), op('table')]);
      expect(ir.text()).to.equal('@h = global i32 1\n');
      expect(x.erased).to.equal(true);
    });

    it('erase a user before its definition, wherever it stands', () => {
      const definition = make('definition');
      const home = makeBlock('home', [make('user', [definition.result]), definition]);
      ir.events.length = 0;
      home.erase();
      expect(ir.events.map((change) => change.node.name)).to.eql(['user', 'definition', 'home']);
    });

    it('are not erased while the argument of a block inside is used outside', () => {
      const inner = makeBlock('inner', [], 1);
      const outer = nest('outer', inner);
      x.setOperand(0, inner.arguments[0]);
      ir.expectRefused('in-use', "argument is still used by 'add'", () => outer.erase());
    });

    it('do not count debug uses as users', () => {
      const debug = loadWithToys(fixture('debug.ll'));
      const result = debug.value('x');
      expect(result.isUsed).to.equal(false);
      expect(result.users).to.eql([]);
      expect(result.uses.map((use) => use.role)).to.eql(['debug', 'debug']);
    });

    it('turn debug uses to poison when they are erased', () => {
      const debug = loadWithToys(fixture('debug.ll'));
      const result = debug.value('x');
      debug.roundTrip(() => result.replaceAllUsesWith(debug.value('a')));
      debug.op('x').erase();
      expect(debug.roundTrip(() => debug.value('a').erase())).to.include('!DIArgList(i32 poison, i32 %y)');
      debug.op('y').block.last.erase();
      expect(debug.roundTrip(() => debug.op('y').erase())).not.to.include('%y');
    });

    it('emit nothing if they stay as they are', () => {
      a.moveTo(a.block, 0);
      a.setType(i32);
      one.moveAfter(one.previous);
      block('exit').moveToEnd(one.region);
      one.replaceUsesWithIf(block('two'), () => false);
      eraseBlocks([]);
      eraseOperations([]);
      expect(cloneBlocks([])).to.eql([]);
      expect(ir.events).to.eql([]);
    });
  });

  describe('when cloned', () => {
    it('refer to copies of what is inside, and to the originals of the rest', () => {
      const deep = makeBlock('deep', [], 1);
      const pair = make('pair', [a, deep.arguments[0]], { results: 2, attributes: { n: 1 } });
      const outer = nest('outer', makeBlock('body', [nest('middle', makeBlock('empty'), deep)]));
      for (const each of [pair, jump(deep, pair.results[1], outer.result, ir.int(1))]) each.insertAtEnd(deep);
      const map = new Map([
        [a, b],
        [ir.int(1), ir.int(2)],
      ]);
      const copy = outer.clone(map);
      const [middle, pairCopy, jumpCopy] = copy.walk();
      const deepCopy = middle.regions[1].first;
      expect(deepCopy.name).to.equal('deep');
      expect(pairCopy.attribute('n')).to.equal(1);
      expect(map.get(outer.result)).to.equal(copy.result);
      expect(map.get(deep)).to.equal(deepCopy);
      same(pairCopy.operands, [b, deepCopy.arguments[0]]);
      same(jumpCopy.operands, [pairCopy.results[1], outer.result, ir.int(2)]);
      same(jumpCopy.successors, [deepCopy]);
    });

    it('leave out an argument that is given a value, but not one that an earlier clone has mapped', () => {
      const original = makeBlock('original', [], 2);
      const [first] = original.arguments;
      const map = new Map();
      expect([original.clone(map), original.clone(map)].map((each) => each.arguments.length)).to.eql([2, 2]);
      expect(original.clone(new Map([[first, a]])).arguments).to.have.length(1);
    });

    it('give a module a table of its own globals', () => {
      const copy = ir.module.clone();
      const { references } = findGlobal(copy, 'table').operand(0);
      same(references, [findGlobal(copy, 'g').result]);
    });
  });

  describe('and their insertion points', () => {
    const placeOf = (point) => [point.block, point.next];

    it('mark the gaps of a block', () => {
      const empty = makeBlock('empty');
      same(placeOf(InsertionPoint.after(x)), [x.block, op('y')]);
      same(placeOf(InsertionPoint.atStart(x.block)), [x.block, x]);
      same(placeOf(InsertionPoint.after(one.last)), [one, null]);
      const point = InsertionPoint.atStart(empty);
      for (const name of ['first', 'second']) point.insert(make(name));
      expect(names(empty.operations)).to.eql(['first', 'second']);
    });

    it('slide together, in either order, and stay put while the tracker looks back', () => {
      for (const order of [
        [0, 1, 2, 3],
        [2, 1, 0, 3],
      ]) {
        const operations = order.map(() => make('some'));
        const home = makeBlock('home', operations);
        const points = operations.map(InsertionPoint.before);
        for (const index of order.slice(0, -1)) operations[index].moveToEnd(one);
        const added = make('added');
        ir.tracker.transact(() => points[0].insert(added));
        const fresh = InsertionPoint.before(added);
        ir.tracker.lookBack(ir.tracker.currentStep.changes, () => {});
        same(
          [...points, fresh].map((point) => point.next),
          [...Array(4).fill(operations[3]), added],
        );
        operations[3].erase();
        for (const point of points) same(placeOf(point), [home, null]);
        same(placeOf(InsertionPoint.before(operations[0])), [one, operations[0]]);
      }
    });
  });

  describe('and their changes', () => {
    it('say what happened, and so do their reverts', () => {
      const [spare, loose] = [makeBlock('spare'), make('loose')];
      const flat = (state) => (state?.constructor === Object ? Object.values(state) : [state]);
      const OPPOSITE = { insert: 'remove', remove: 'insert' };
      const rows = [
        [() => loose.insertAfter(x), 'insert operation', loose, [null], [x.block, op('y')]],
        [() => x.remove(), 'remove operation', x, [x.block, op('y')], [null]],
        [() => x.moveAfter(op('y')), 'move operation', x, [x.block, op('y')], [x.block, op('z')]],
        [() => spare.insertBefore(one), 'insert block', spare, [null], [one.region, one]],
        [() => one.remove(), 'remove block', one, [one.region, one.next], [null]],
        [() => one.moveToEnd(one.region), 'move block', one, [one.region, one.next], [one.region, null]],
        [() => b.remove(), 'remove argument', b, [b.block, 1], [null]],
        [() => b.moveTo(one, 0), 'move argument', b, [b.block, 1], [one, 0]],
        [() => x.setOperand(1, a), 'set operand', x, [b], [a], { index: 1 }],
        [() => x.removeOperand(1), 'remove operand', x, [b], [null], { index: 1 }],
        [() => x.insertSuccessor(0, one), 'insert successor', x, [null], [one], { index: 0 }],
        [() => one.last.setSuccessor(0, one), 'set successor', one.last, [block('exit')], [one]],
        [() => b.replaceAllUsesWith(a), 'replace uses', undefined, [b], [a]],
        [() => one.setName('new'), 'set name', one, ['one'], ['new']],
        [() => a.setType(value('g').type), 'set type', a, [i32], [value('g').type]],
        [() => x.setAttribute('nsw', false), 'set attribute', x, [true], [false], { name: 'nsw' }],
        [() => loose.erase(), 'set erased', loose, [false], [true]],
      ];
      for (const [edit, title, node, from, to, rest = {}] of rows) {
        ir.events.length = 0;
        ir.tracker.transact(edit, { keepIf: () => false });
        const [kind, target] = title.split(' ');
        const [made, taken] = ir.events;
        expect(made, title).to.include({ origin: 'edit', kind, target, context: ir.context, ...rest });
        expect(taken, title).to.include({ origin: 'revert', kind: OPPOSITE[kind] ?? kind, target, ...rest });
        expect(made.node, title).to.equal(node);
        for (const state of [made.from, taken.to]) expect(flat(state), title).to.have.ordered.members(from);
        for (const state of [made.to, taken.from]) expect(flat(state), title).to.have.ordered.members(to);
        expect(ir.events, title).to.have.length(2);
        expect(isIrChange(made), title).to.equal(true);
        expect(made.erased ?? false, title).to.equal(false);
      }
    });

    it('list the uses that they turn, in a copy', () => {
      for (const each of [b, value('z')]) {
        const { uses } = each;
        each.replaceAllUsesWith(a);
        ir.events.at(-1).uses.pop();
        same(ir.events.at(-1).uses, uses);
      }
    });

    it('are netted out by node and by part', () => {
      const net = (edit) => {
        using checkpoint = ir.tracker.checkpoint();
        edit();
        const sets = Object.entries(summarize(checkpoint.changes));
        return sets.flatMap(([set, nodes]) => [...nodes].map((node) => `${set} ${node.name}`)).join();
      };
      const pair = make('pair', [], { results: 2 });
      const rows = [
        [() => one.moveAfter(block('two')), 'moved one'],
        [() => b.moveTo(b.block, 0), 'moved b'],
        [() => (one.last.moveToEnd(x.block), a.setName('new')), 'moved br,changed new'],
        [() => (one.setName('new'), one.remove()), 'removed new'],
        [() => one.last.setSuccessor(0, one), 'changed br'],
        [() => b.replaceAllUsesWith(a), 'changed add,changed icmp'],
        [() => x.result.setType(value('g').type), 'changed add'],
        [() => (x.result.setName('new'), x.result.setType(value('g').type), x.result.setName('x')), 'changed add'],
        [
          () => (pair.results[0].setName('new'), pair.results[1].setName('new'), pair.results[1].setName('')),
          'changed pair',
        ],
        [() => (x.setAttribute('n', 1), x.setAttribute('m', 1), x.setAttribute('m', undefined)), 'changed add'],
        [() => (x.setOperand(0, b), x.setOperand(1, a)), 'changed add'],
        [() => (x.insertOperand(0, b), x.removeOperand(0), a.setName('new'), a.setName('a'), pair.erase()), ''],
      ];
      for (const [edit, expected] of rows) expect(net(edit), String(edit)).to.equal(expected);
    });
  });
});
