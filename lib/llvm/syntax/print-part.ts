/*
 * A module with most bodies left out, for a tool that works on one function at a time. Such a tool may look at any global
 * and at the head of any function, so unlike `extract`, this keeps all of those as they are.
 */
import type { Operation } from '../../ir/operation.js';
import type { Constant, Value } from '../../ir/value.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { hasAddressTaken } from '../cfg/edges.js';
import { isGlobal } from '../ir/constants.js';
import { isDeclaration, linkageOf, LlvmFunction, membersOf } from '../ir/globals.js';
import { typeOf } from '../ir/types.js';
import { spaced } from './instruction-printer.js';
import { Names } from './names.js';
import { placements, Printer } from './print.js';

/** How much of a function is printed. A stub is a definition whose body is `unreachable`. */
type Form = 'whole' | 'stub' | 'declared' | 'omitted';

/** The module, with stubs for all other functions. It looks the same from each of these, whichever others are chosen. */
export function printAmongStubs(module: Operation, functions: readonly Operation[]): string {
  const whole = withAddressedBlocks(functions, module);
  return new PartPrinter(module, (op) => (whole.has(op) ? 'whole' : 'stub')).print(module);
}

/** The module, with declarations for those other functions that are needed, and without the rest. */
export function printAmongDeclarations(module: Operation, functions: readonly Operation[]): string {
  const whole = withAddressedBlocks(functions, module);
  const members = membersOf(module);
  const needed = new Set(members.filter((op) => whole.has(op) || op.name !== 'function').flatMap(globalsNamedBy));
  const aliased = new Set(members.filter((op) => op.name === 'alias' || op.name === 'ifunc').flatMap(globalsNamedBy));
  const formOf = (op: Operation): Form => {
    if (whole.has(op)) return 'whole';
    if (aliased.has(op)) return 'stub';
    // Globals without a name are known by their order, so none may go.
    return needed.has(op) || op.result.name === undefined ? 'declared' : 'omitted';
  };
  return new PartPrinter(module, formOf).print(module);
}

/**
 * A text, not itself IR, that differs whenever the global or its metadata does, and does not depend on how the module
 * numbers things. A function's head stands for it, unless `form` asks for all of it.
 */
export function describeGlobal(global: Operation, form: 'whole' | 'stub'): string {
  return new PartPrinter(global.parent!, () => form).describe(global);
}

/** The globals that the operands of a global, or of a function's instructions, name. */
export function globalsNamedBy(global: Operation): Operation[] {
  const named = new Set<Operation>();
  const add = (value: Value): void => {
    if (isGlobal(value)) named.add(value.definition!);
    if (value.kind !== 'constant') return;
    for (const part of (value as Constant).references) {
      if (part.kind === 'block') named.add(part.parent!);
      else add(part);
    }
  };
  global.context.resume();
  global.operands.forEach(add);
  for (const op of operationsIn(blocksOf(global)))
    for (let index = 0; index < op.operandCount; index++) add(op.operand(index));
  return [...named].filter((op) => op.parent === global.parent);
}

/** The address of a block cannot be written without the body that holds it. */
function withAddressedBlocks(functions: readonly Operation[], module: Operation): Set<Operation> {
  const addressed = LlvmFunction.allIn(module).filter((each) => each.blocks.some(hasAddressTaken));
  return new Set([...functions, ...addressed.map((each) => each.op)]);
}

class PartPrinter extends Printer {
  constructor(
    root: Operation,
    private readonly formOf: (op: Operation) => Form,
  ) {
    super(root, {}, undefined, new Names(root, undefined, undefined, true));
    this.lifetime = 'across-reverts';
  }

  describe(global: Operation): string {
    const { page, names } = this;
    this.member(global);
    for (const group of names.groups.added.keys()) page.write(`${group._attributes.join(' ')}\n`);
    // A node from the input stands for all that it leads to. One that a pass has made is another object each time that
    // the pass runs, so it counts by what it says.
    for (const node of names.nodes.added.keys())
      page.write(`${node.number === undefined ? names.nodeBody(node, undefined) : node.id}\n`);
    return page.finish();
  }

  protected override member(op: Operation): void {
    const form = op.name === 'function' ? this.formOf(op) : 'whole';
    if (form === 'omitted') return;
    if (form === 'whole' || isDeclaration(op)) super.member(op);
    else this.remember(op, form, () => this.page.write(form === 'stub' ? this.stub(op) : this.declaration(op)));
  }

  private stub(op: Operation): string {
    return `${[`define${this.prefixes(op)}${this.signature(op)}`, ...placements(op, [])].join(' ')} {\n  unreachable\n}\n`;
  }

  /** A local function must not be taken for the library's function of the same name. */
  private declaration(op: Operation): string {
    const isLocal = /^(internal|private)$/.test(linkageOf(op));
    return isLocal ? `declare dso_local${this.signature(op)} nobuiltin\n` : `declare${this.signature(op)}\n`;
  }

  private signature(op: Operation): string {
    const { names, instructions } = this;
    const view = LlvmFunction.of(op)!;
    const { returnType, parameters, variadic } = view.type;
    const list = parameters.map((type, index) => `${type} ${view.parameterAttributes(index)}`.trimEnd());
    if (variadic) list.push('...');
    const head = `${spaced(op, 'callingConvention')}${spaced(op, 'returnAttributes')} ${returnType} ${names.of(op.result)}`;
    const tail = spaced(op, 'unnamedAddress') + instructions.codeAddressSpace(typeOf(op.result));
    return `${head}(${list.join(', ')})${tail}${instructions.functionAttributes(op)}`;
  }
}
