/*
 * Some members of a module, with most bodies left out, for a tool that works on one function at a time. Unlike `extract`,
 * this shows each global, and the head of each function, as it is. A global without a name is shown under the one that it
 * travels by, so that no text depends on which others there are.
 */
import type { Operation } from '../../ir/operation.js';
import type { Part } from '../../ir/text/part.js';
import { hasAddressTaken } from '../cfg/edges.js';
import { attributeOf } from '../ir/attributes.js';
import {
  addressTakersOf,
  globalsUsedBy,
  hasLocalLinkage,
  isDeclaration,
  LlvmFunction,
  membersOf,
} from '../ir/globals.js';
import type { MetadataNode } from '../ir/metadata.js';
import { typeOf } from '../ir/types.js';
import { spaced } from './instruction-printer.js';
import { Names } from './names.js';
import { placements, Printer } from './print.js';

/** How much of a function is printed. A stub is a definition whose body is `unreachable`. */
type Form = 'whole' | 'stub' | 'declared';

/** A module of the members that are `shown`, in which all but these functions have the form `others` if they can. */
export function printPart(
  module: Operation,
  shown: ReadonlySet<Operation>,
  functions: readonly Operation[],
  others: 'stub' | 'declared' = 'stub',
): string {
  const members = membersOf(module).filter((op) => shown.has(op));
  const chosen = new Set(functions);
  const aliases = members.filter((op) => op.name === 'alias' || op.name === 'ifunc');
  const aliased = new Set(aliases.flatMap((alias) => [...globalsUsedBy(alias)]));
  const formOf = (op: Operation): Form => {
    if (chosen.has(op) || isAddressedInside(op)) return 'whole';
    return aliased.has(op) ? 'stub' : others;
  };
  return new PartPrinter(module, formOf).printMembers(module, members);
}

/** The parts that `printPart` makes a module of. */
export const llvmOutline = {
  frame: (module: Operation): Part => new PartPrinter(module, () => 'whole').describeFrame(module),

  whole(fn: Operation): Part {
    const { text, leadsTo } = new PartPrinter(fn.parent!, () => 'whole').describe(fn);
    // A pass must not take a block for dead whose address a variable holds.
    const holders = [...addressTakersOf(fn)].filter((user) => user.parent === fn.parent);
    return { text, leadsTo: [...leadsTo, ...holders] };
  },

  head: (member: Operation): Part =>
    new PartPrinter(member.parent!, (fn) => (isAddressedInside(fn) ? 'whole' : 'stub')).describe(member),
};

/** The address of a block cannot be written without the body that holds it. */
function isAddressedInside(fn: Operation): boolean {
  return LlvmFunction.of(fn)!.blocks.some(hasAddressTaken);
}

class PartPrinter extends Printer {
  constructor(
    private readonly root: Operation,
    private readonly formOf: (fn: Operation) => Form,
  ) {
    super(root, {}, undefined, new Names(root, undefined, undefined, true));
    this.lifetime = 'across-reverts';
  }

  printMembers(module: Operation, members: readonly Operation[]): string {
    this.head(module);
    this.body(module, members);
    return this.page.finish();
  }

  describe(member: Operation): Part {
    const node = member.name === 'metadata' ? (member.attribute('node') as MetadataNode) : undefined;
    if (node === undefined) this.member(member);
    else this.page.write(`${this.names.node(node)} = ${this.names.nodeBody(node, member)}\n`);
    return this.finishPart();
  }

  /** The operations by which metadata names globals belong to the frame, since any node may lead to any of them. */
  describeFrame(module: Operation): Part {
    this.head(module);
    this.namedMetadata(module);
    this.page.write(`${JSON.stringify(attributeOf(module, 'comdats'))}\n`);
    const holders = membersOf(module).filter((op) => op.name === 'metadata');
    return { text: this.finishPart().text, leadsTo: holders };
  }

  private finishPart(): Part {
    const { page, names } = this;
    for (const group of names.groups.added.keys()) page.write(`${group._attributes.join(' ')}\n`);
    // A node from the input stands for all that it leads to. One that a pass has made is another object each time that
    // the pass runs, so it counts by what it says.
    for (const node of names.nodes.added.keys())
      page.write(`${node.number === undefined ? names.nodeBody(node, undefined) : node.id}\n`);
    const named = [...names.globalsSpelt].flatMap(({ definition }) => definition ?? []);
    return { text: page.finish(), leadsTo: named.filter((op) => op.parent === this.root) };
  }

  protected override member(op: Operation): void {
    const form = op.name === 'function' ? this.formOf(op) : 'whole';
    if (form === 'whole' || isDeclaration(op)) super.member(op);
    else this.remember(op, form, () => this.page.write(form === 'stub' ? this.stub(op) : this.declaration(op)));
  }

  private stub(op: Operation): string {
    return `${[`define${this.prefixes(op)}${this.signature(op)}`, ...placements(op, [])].join(' ')} {\n  unreachable\n}\n`;
  }

  /** A local function must not be taken for the library's function of the same name. */
  private declaration(op: Operation): string {
    const signature = this.signature(op);
    return hasLocalLinkage(op) ? `declare dso_local${signature} nobuiltin\n` : `declare${signature}\n`;
  }

  private signature(op: Operation): string {
    const { names, instructions } = this;
    const view = LlvmFunction.of(op)!;
    const { returnType, parameters, variadic } = view.type;
    const list = parameters.map((type, index) => `${type} ${view.parameterAttributes(index)}`.trimEnd());
    if (variadic) list.push('...');
    const head = `${spaced(op, 'callingConvention')}${spaced(op, 'returnAttributes')} ${returnType} ${names.of(op.result)}`;
    const tail = spaced(op, 'unnamedAddress') + instructions.codeAddressSpace(op, typeOf(op.result));
    return `${head}(${list.join(', ')})${tail}${instructions.functionAttributes(op)}`;
  }
}
