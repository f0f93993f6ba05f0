import { expect } from 'chai';
import { config, filter, map } from 'rxjs';
import { isChange } from '../../../lib/index.js';
import { collectGarbage } from '../../support/tools.js';
import { load } from '../../support/ir.js';

describe('the change stream', () => {
  let ir, context, op, value;
  beforeEach(() => ({ context, op, value } = ir = load()));
  const move = () => op('unused').moveBefore(op('y'));
  const fail = () => {
    throw new Error('from a listener');
  };

  it('lets go of a subscriber that has left', async () => {
    function subscribeAndLeave() {
      const held = [];
      context.on('move', (change) => held.push(change)).unsubscribe();
      return new WeakRef(held);
    }
    const weak = subscribeAndLeave();
    await collectGarbage();
    expect(weak.deref()).to.equal(undefined);
  });

  it('announces a change, makes it, and emits it, to hooks and subscribers in order of subscription', () => {
    const heard = [];
    const note = (who) => () => heard.push(`${who} ${op('unused').next === op('y')}`);
    context.changes$.subscribe(note('first'));
    context.on('move', note('hook'));
    context.before$.subscribe(note('before'));
    context.on('move', note('hook before'), { before: true });
    context.on('insert', note('other kind'));
    context.changes$.subscribe(note('last'));
    move();
    expect(heard).to.eql(['before false', 'hook before false', 'first true', 'hook true', 'last true']);
  });

  it('works with RxJS operators, and says where each change comes from', () => {
    const origins = [];
    context.changes$
      .pipe(
        filter((each) => each.kind === 'move'),
        map((each) => each.origin),
      )
      .subscribe((each) => origins.push(each));
    ir.roundTrip(move);
    expect(origins).to.eql(['edit', 'revert', 'edit', 'undo', 'redo']);
  });

  it('has guards that pick changes by kind, target and origin', () => {
    ir.tracker.transact(() => (move(), value('x').setName('new'), op('unused').erase()), { keepIf: () => false });
    const picked = (pattern) => ir.events.filter(isChange(pattern)).map((each) => `${each.origin} ${each.kind}`);
    expect(picked({})).to.have.length(6);
    expect(picked({ kind: 'move' })).to.eql(['edit move', 'revert move']);
    expect(picked({ target: 'operation', origin: 'edit' })).to.eql(['edit move', 'edit remove']);
    expect(picked({ kind: ['insert', 'set'], origin: ['revert', 'undo'] })).to.eql(['revert insert', 'revert set']);
  });

  it('refuses a guard that is given no pattern', () => {
    move();
    expect(() => ir.events.filter(isChange)).to.throw(TypeError, 'pattern');
    expect(() => isChange('move')).to.throw(TypeError, 'pattern');
  });

  it('withholds the current event from one who subscribes or unsubscribes during it', () => {
    const heard = [];
    const subscriptions = [];
    context.on('move', () => {
      for (const each of subscriptions) each.unsubscribe();
      context.changes$.subscribe(() => heard.push('late'));
    });
    subscriptions.push(
      context.changes$.subscribe(() => heard.push('gone')),
      context.on('move', () => heard.push('gone')),
    );
    context.changes$.subscribe(() => heard.push('other'));
    move();
    expect(heard).to.eql(['other']);
  });

  const CALLS = {
    'an edit': () => op('x').setAttribute('nuw', true),
    'a checkpoint': () => ir.tracker.checkpoint(),
    'an undo': () => ir.tracker.undo(),
    'disposing of the tracker': () => ir.tracker.dispose(),
  };
  for (const [what, call] of Object.entries(CALLS)) {
    it(`refuses ${what} during delivery, before the change and after it`, () => {
      const codes = [];
      const tryCall = () => {
        try {
          call();
        } catch (error) {
          codes.push(error.code);
        }
      };
      for (const stream of [context.before$, context.changes$]) stream.subscribe(tryCall);
      move();
      expect(codes).to.eql(['during-delivery', 'during-delivery']);
      expect(ir.events).to.have.length(1);
    });
  }

  it('refuses an edit in answer to an undo, and redo still works', () => {
    move();
    const moved = ir.snapshot();
    const hook = context.on('move', () => value('x').setName('other'));
    expect(() => ir.tracker.undo()).to.throw('from a listener');
    hook.unsubscribe();
    expect(ir.tracker.redo()).to.equal(true);
    ir.expectAt(moved);
  });

  for (const before of [false, true]) {
    it(`finishes a compound edit before it throws the error of a hook ${before ? 'before' : 'after'} it`, () => {
      context.on('remove', fail, { before });
      let count = 0;
      context.on('remove', () => count++, { before });
      expect(() => op('f').erase()).to.throw('from a listener');
      expect(op('f').erased).to.equal(true);
      expect(count).to.equal(23);
    });
  }

  it('reverts the transaction around a hook that throws, even if it throws again in the revert', () => {
    const before = ir.snapshot();
    context.on('move', fail);
    expect(() => ir.tracker.transact(() => (value('x').setName('new'), move()))).to.throw('from a listener');
    ir.expectAt(before);
    expect(ir.tracker.depth).to.equal(0);
  });

  it("leaves a subscriber's error to RxJS, and the log whole", async () => {
    const errors = [];
    config.onUnhandledError = (error) => errors.push(error.message);
    const subscription = context.changes$.subscribe(fail);
    context.changes$.pipe(map(fail)).subscribe();
    ir.roundTrip(move);
    subscription.unsubscribe();
    await new Promise((resolve) => setTimeout(resolve, 5));
    config.onUnhandledError = null;
    expect(errors).to.eql(Array(6).fill('from a listener'));
  });
});
