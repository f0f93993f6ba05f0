/*
 * What a pass on functions is shown of a module. Unlike an extract, it has each global, and the head of each function, as
 * that is.
 */
import type { Operation } from '../ir/operation.js';
import type { Part } from '../ir/text/part.js';
import { hasAddressTaken } from './cfg/edges.js';
import { addressTakersOf, globalsUsedBy, isDeclaration, LlvmFunction, membersOf } from './ir/globals.js';
import { PartPrinter, printPart, type Form } from './syntax/print-part.js';
import { KeptText } from './syntax/template.js';

/** All passes show the same texts, so they share these. */
const kept = new KeptText();

export const llvmOutline = {
  frame: (module: Operation): Part => new PartPrinter({ module, members: new Map() }).describeFrame(),

  whole(fn: Operation): Part {
    const { text, leadsTo } = describe(fn, 'whole');
    // A pass must not take a block for dead whose address a variable holds.
    const holders = [...addressTakersOf(fn)].filter((user) => user.parent === fn.parent);
    return { text, leadsTo: [...leadsTo, ...holders] };
  },

  head: (member: Operation): Part => describe(member, canLoseBody(member) ? 'stub' : 'whole'),

  /** A module of the members that are `shown`, in which all but these functions have the form `others` if they can. */
  print(module: Operation, shown: ReadonlySet<Operation>, functions: readonly Operation[], others: Form): string {
    const members = membersOf(module).filter((op) => shown.has(op));
    const chosen = new Set(functions);
    const aliases = members.filter((op) => op.name === 'alias' || op.name === 'ifunc');
    const aliased = new Set(aliases.flatMap((alias) => [...globalsUsedBy(alias)]));
    const formOf = (op: Operation): Form => {
      if (chosen.has(op) || !canLoseBody(op)) return 'whole';
      return aliased.has(op) ? 'stub' : others;
    };
    return printPart({ module, members: new Map(members.map((op) => [op, formOf(op)])) }, kept);
  },
};

function describe(member: Operation, form: Form): Part {
  return new PartPrinter({ module: member.parent!, members: new Map([[member, form]]) }, kept).describe(member);
}

/** The address of a block cannot be written without the body that holds it. */
function canLoseBody(member: Operation): boolean {
  return member.name === 'function' && !isDeclaration(member) && !LlvmFunction.of(member)!.blocks.some(hasAddressTaken);
}
