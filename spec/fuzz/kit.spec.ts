import { expect } from 'chai';
import * as fc from 'fast-check';
import * as fuzz from '../../lib/fuzz/index.js';
import { Context, track } from '../../lib/index.js';
import { SetAttribute } from '../../lib/ir/changes/field-changes.js';
import { SetUse } from '../../lib/ir/changes/operand-changes.js';
import { MoveOperation, SpliceOperation } from '../../lib/ir/changes/operation-changes.js';
import { Operation } from '../../lib/ir/operation.js';
import * as llvm from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { CollectionEntries } from '../../lib/objects/collection-entries.js';
import { counterexampleOf } from '../support/counterexample.js';
import { load } from '../support/ir.js';
import { FULL, instructionsIn, LOOPS, onEach, swapOperands } from '../support/pipelines.js';
import { canonical, canonicalMlir, itWith } from '../support/tools.js';

const seed = Number(process.env.SEED ?? 1);

describe('the fuzzing kit', () => {
  itWith('opt-22', 'generates LLVM IR that LLVM accepts', async () => {
    for (const text of await fc.sample(fuzz.llvmModule(), { seed, numRuns: 25 }))
      expect(canonical(text)).to.include('@f(');
  });

  itWith('mlir-opt-22', 'generates MLIR that MLIR accepts', async () => {
    const texts = await fc.sample(fuzz.mlirModule(), { seed, numRuns: 25 });
    expect(canonicalMlir(texts.map((text, at) => text.replace('"f"', `"f${at}"`)).join('\n'))).to.include('scf.for');
  });

  it('generates programs that end, and that mostly have a meaning', async () => {
    const kinds = (await fc.sample(fuzz.llvmModule(), { seed, numRuns: 200 })).map(
      (text) => fuzz.interpret(llvm.parse(text), 'f', [3n, 5n, 7n, 2n], { frozen: 0n }).kind,
    );
    expect(new Set(kinds)).to.have.all.keys('returned', 'undefined-behaviour');
    expect(kinds.filter((kind) => kind === 'returned').length).to.be.above(120);
  });

  const scripts = () => fc.sample(fuzz.editScript({ maxLength: 40 }), { seed, numRuns: 150 });

  it('makes every kind of change with its edits', async () => {
    const kinds = new Set();
    for (const script of await scripts()) {
      const { module, events } = load();
      fuzz.applyEdits(module, script);
      for (const { kind, target } of events) kinds.add(`${kind} ${target}`);
    }
    expect(kinds.size).to.equal(20);
  });

  it('can keep a module valid under its edits', async () => {
    for (const script of await scripts()) {
      const ir = load();
      fuzz.applyEdits(ir.module, script, { keepValid: llvm.verify });
      expect(ir.problems()).to.eql([]);
    }
  });

  for (const [name, property] of Object.entries(fuzz.llvmPassProperties(`${FULL},${LOOPS}`))) {
    it(`finds that the shipped passes hold: ${name}`, async () =>
      await fc.assert(property, { seed, numRuns: name === 'preservesMeaning' ? 60 : 15 }));
  }

  const mlirProperties = fuzz.passProperties({
    inputs: fuzz.mlirModule(),
    load: (text) => mlir.asProgram(mlir.parse(text)),
    pipeline: 'early-cse,dce',
  });
  for (const [name, property] of Object.entries(mlirProperties))
    it(`finds that the passes for MLIR hold: ${name}`, async () => await fc.assert(property, { seed, numRuns: 40 }));
});

describe('planted faults', () => {
  async function withPatch(object, name, replace, work) {
    const original = object[name];
    object[name] = replace(original);
    try {
      return await work();
    } finally {
      object[name] = original;
    }
  }

  const UNDO_FAULTS = {
    'use-list order lost on removal': [
      SpliceOperation.prototype,
      'inverse',
      (original) =>
        function (origin) {
          if (this.kind === 'insert') return original.call(this, origin);
          const { node, from, erased } = this;
          return Object.assign(SpliceOperation.insertion(node, from.parent, from.next, erased), { origin });
        },
    ],
    'use-list order lost on setting an operand': [
      SetUse.prototype,
      'inverse',
      () =>
        function (origin) {
          return Object.assign(SetUse.to(this.use, this.from), { origin });
        },
    ],
    'a wrong move position': [
      MoveOperation.prototype,
      'inverse',
      () =>
        function (origin) {
          return new MoveOperation(origin, this.node, this.to.parent, this.to.next, this.from.parent, null);
        },
    ],
    'an unrecorded flag': [
      Operation.prototype,
      'setAttribute',
      (original) =>
        function (name, value) {
          if (value === true) this._attributes = [...this._attributes, name, value];
          else original.call(this, name, value);
        },
    ],
    'an attribute that is not put back': [
      SetAttribute.prototype,
      'inverse',
      () =>
        function (origin) {
          return new SetAttribute(origin, this.node, this.name, this.after, this.after);
        },
    ],
  };
  const editsIn = (commands) => String(commands).match(/edit\(/g).length;
  for (const [fault, patch] of Object.entries(UNDO_FAULTS)) {
    it(`finds faulty undo: ${fault}`, async () => {
      const property = fc.property(fuzz.historyCommands(fuzz.edit()), (commands) =>
        fuzz.checkHistory(fuzz.editableIr(llvm.parse(load().text())), commands),
      );
      expect(editsIn(await withPatch(...patch, () => counterexampleOf(property)))).to.be.at.most(3);
    });
  }

  it('finds faulty undo: Map order lost', async () => {
    const property = fc.property(fuzz.historyCommands(fc.nat(3)), (commands) => {
      const context = new Context();
      const map = track(context, new Map([0, 1, 2].entries()));
      fuzz.checkHistory(
        { context, edit: (key) => map.delete(key) || map.set(key, 0), snapshot: () => fuzz.snapshotTracked(map) },
        commands,
      );
    });
    const { prototype } = CollectionEntries;
    const patch = [prototype, 'insert', () => prototype.set];
    const commands = await withPatch(...patch, () => counterexampleOf(property));
    expect(editsIn(commands)).to.be.at.most(3);
  });

  let counter = 0;
  const broken = { name: 'broken', run: () => expect.fail('not written yet') };
  for (const [name, property] of Object.entries(fuzz.llvmPassProperties(broken))) {
    it(`fails ${name} for a pass that always throws`, async () => {
      const test = async () => fc.assert(property, { seed, numRuns: 1, endOnFailure: true });
      const failure = await test().catch((thrown) => thrown);
      expect(failure.cause.message).to.include('not written yet');
    });
  }

  const PASS_FAULTS = {
    'sub operands swapped': ['preservesMeaning', onEach('sub', swapOperands)],
    'nsw kept wrongly': [
      'preservesMeaning',
      onEach('add', (op) => op.attribute('nuw') && (op.setAttribute('nuw', undefined), op.setAttribute('nsw', true))),
    ],
    'a store removed': ['preservesMeaning', onEach('store', (op) => op.erase())],
    'a phi left stale': [
      'outputVerifies',
      onEach('br', (op) => op.operandCount > 0 && op.setSuccessor(1, op.successor(0))),
    ],
    'a signed comparison made unsigned': [
      'preservesMeaning',
      onEach('icmp', (op) => op.setAttribute('predicate', op.attribute('predicate').replace(/^s/, 'u'))),
    ],
    'a multiplication by a power of two shifted too little': [
      'preservesMeaning',
      onEach('mul', (op) => {
        const factor = llvm.LlvmConstant.of(op.operand(1))?.unsigned ?? 0n;
        if (factor < 4n || factor & (factor - 1n)) return;
        op.setOperand(1, llvm.Constants.of(op.context).integer(op.result.type, factor / 2n));
      }),
    ],
    'names from a global counter': ['isDeterministic', onEach('add', (op) => op.result.setName(`n${counter++}`))],
  };
  for (const [fault, [name, pass]] of Object.entries(PASS_FAULTS)) {
    it(`finds a faulty pass: ${fault}`, async () =>
      expect(instructionsIn(await counterexampleOf(fuzz.llvmPassProperties(pass)[name]))).to.be.at.most(10));
  }

  it('finds a pass on an IR of your own that writes past the proxy', async () => {
    const loadList = (numbers) => {
      const [context, raw] = [new Context(), [...numbers]];
      const root = track(context, raw);
      return { context, root, units: () => [root], passes: [{ name: 'sneak', run: () => raw.reverse() }] };
    };
    const { revertIsExact } = fuzz.passProperties({ inputs: fc.array(fc.nat()), load: loadList, pipeline: 'sneak' });
    expect(await counterexampleOf(revertIsExact)).to.have.length(2);
  });
});
