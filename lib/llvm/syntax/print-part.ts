/*
 * Some members of a module, as a module of their own. A global without a name is shown under the one that it travels by, so
 * that no text depends on which others there are.
 */
import type { Operation } from '../../ir/operation.js';
import type { Part } from '../../ir/text/part.js';
import { attributeOf } from '../ir/attributes.js';
import { hasLocalLinkage, LlvmFunction, membersOf } from '../ir/globals.js';
import type { MetadataNode } from '../ir/metadata.js';
import { typeOf } from '../ir/types.js';
import { declarationOf } from './declaration.js';
import { spaced } from './instruction-printer.js';
import { namedMetadataOf, placements, Printer } from './print.js';
import type { KeptText } from './template.js';
import { typesUsedBy } from './used-types.js';

/** An `exposed` member is whole, but for an external linkage. A `stub` is a function whose body is `unreachable`. */
export type Form = 'whole' | 'exposed' | 'stub' | 'declared';

export interface Selection {
  readonly module: Operation;
  /** What is printed, in order. */
  readonly members: ReadonlyMap<Operation, Form>;
  /** By default, all of the module's. */
  readonly namedMetadata?: ReadonlyMap<string, readonly MetadataNode[]>;
  /** Whether it is only to be compiled and measured. It then has no debug information, and its constants take no room. */
  readonly isCodeOnly?: boolean;
}

export function printPart(selection: Selection, kept?: KeptText): string {
  const body = new PartPrinter(selection, kept).printBody();
  return [new PartPrinter(selection).printHeadFor(body), body].filter((text) => text !== '').join('\n');
}

export class PartPrinter extends Printer {
  private readonly module: Operation;

  constructor(
    private readonly selection: Selection,
    kept?: KeptText,
  ) {
    super(selection.module, { kept, isPart: true, isCodeOnly: selection.isCodeOnly });
    this.module = selection.module;
  }

  printBody(): string {
    const { module, members, namedMetadata = namedMetadataOf(module), isCodeOnly = false } = this.selection;
    const printed = Array.from(members, ([op, form]) => (form === 'declared' ? declarationOf(op, { isCodeOnly }) : op));
    this.body(module, printed, namedMetadata);
    return this.page.finish();
  }

  printHeadFor(body: string): string {
    const { module } = this;
    this.head(module, typesUsedBy(`${module.attribute('typeAliases') ?? ''}\n${body}`, module));
    return this.page.finish();
  }

  /** The text of one member, and the others that it names. */
  describe(member: Operation): Part {
    const node = member.name === 'metadata' ? (member.attribute('node') as MetadataNode) : undefined;
    if (node === undefined) this.member(member);
    else this.page.write(`${this.names.node(node)} = ${this.names.nodeBody(node, member)}\n`);
    return this.finishPart();
  }

  /** The operations by which metadata names globals belong to the frame, since any node may lead to any of them. */
  describeFrame(): Part {
    const { module } = this;
    this.head(module, attributeOf(module, 'types') ?? []);
    this.namedMetadata(namedMetadataOf(module));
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
    return { text: page.finish(), leadsTo: named.filter((op) => op.parent === this.module) };
  }

  protected override member(op: Operation): void {
    const form = this.selection.members.get(op);
    if (form !== 'stub') super.member(op, form);
    else this.remember(op, form, () => this.page.write(this.stub(op)));
  }

  protected override prefix(op: Operation, attribute: string): string {
    const { members, isCodeOnly } = this.selection;
    if (members.get(op) !== 'exposed') return super.prefix(op, attribute);
    // Code must still reach it as it reaches what is local to its module.
    if (attribute === 'preemption' && isCodeOnly && hasLocalLinkage(op)) return ' dso_local';
    return attribute === 'linkage' ? '' : super.prefix(op, attribute);
  }

  private stub(op: Operation): string {
    const head = [`define${this.prefixes(op)}${this.signature(op)}`, ...placements(op, [])].join(' ');
    return `${head} {\n  unreachable\n}\n`;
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
