import { checkOptions } from '../core/options.js';
import { textOfScalar, type AttributeValue } from '../ir/attributes.js';
import type { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import type { PrintOptions, Spelling } from '../ir/text/annotator.js';
import { hexEscape } from '../ir/text/decode.js';
import { Page } from '../ir/text/page.js';
import type { Argument, Value } from '../ir/value.js';
import { functionAround, startReading } from '../ir/walk.js';
import { linesAround, LOCATION, mlir, PREAMBLE, PROPERTIES, TRAILER } from './dialect.js';
import { isGroup, nameAll } from './names.js';

const NOT_IN_DICTIONARY: ReadonlySet<string> = new Set([LOCATION, PREAMBLE, PROPERTIES, TRAILER]);

/** The generic form of a module, or of any operation in one. Invalid IR is printed too. */
export function print(op: Operation, options: PrintOptions = {}): string {
  startReading(op, mlir, 'print() takes an operation of MLIR');
  checkOptions('print()', options, ['annotators', 'positions', 'numberOf']);
  return new Printer(op, scopeOf(op), options).print();
}

/** The generic form of an operation, in time that does not depend on what is around it. */
export function printAlone(op: Operation): string {
  return new Printer(op, op, {}).print();
}

/** The generic form of a module, but for some operations whose results nothing uses. */
export function printWithout(module: Operation, omitted: ReadonlySet<Operation>): string {
  return new Printer(module, scopeOf(module), {}, (block) => block.operations.filter((op) => !omitted.has(op))).print();
}

/** The operation within which the names of an operation's values are unique. */
function scopeOf(op: Operation): Operation {
  let scope = functionAround(op) ?? op;
  while (!scope.traits.isolated && scope.parent !== null) scope = scope.parent;
  return scope;
}

class Printer implements Spelling {
  private readonly page: Page;
  private readonly names: Map<Value | Block, string>;
  private strayCount = 0;

  constructor(
    private readonly root: Operation,
    scope: Operation,
    options: PrintOptions,
    private readonly operationsOf = (block: Block): Operation[] => block.operations,
  ) {
    this.page = new Page('//', this, options);
    this.names = nameAll(scope, options.numberOf, operationsOf);
  }

  print(): string {
    for (const line of linesAround(this.root, PREAMBLE)) this.page.write(`${line}\n`);
    this.operation(this.root, '');
    for (const line of linesAround(this.root, TRAILER)) this.page.write(`${line}\n`);
    return this.page.finish();
  }

  /** Something that is not in what is being printed gets a spelling that does not parse. */
  nameOf(node: Value | Block): string {
    if (!this.names.has(node))
      this.names.set(node, `${node.kind === 'block' ? '^' : '%'}<${node.name ?? `gone ${this.strayCount++}`}>`);
    return this.names.get(node)!;
  }

  textOf(op: Operation): string {
    return this.head(op) + (op.regions.length > 0 ? ' (...)' : '') + tail(op);
  }

  private operation(op: Operation, indent: string): void {
    const { page } = this;
    if (op.regions.length === 0) return page.operation(op, indent, this.textOf(op));
    page.startOperation(op, indent);
    page.write(`${indent}${this.head(op)} (`);
    op.regions.forEach((region, index) => {
      page.write(index === 0 ? '{\n' : ', {\n');
      for (const block of region.blocks) this.block(block, indent);
      page.write(`${indent}}`);
    });
    page.write(`)${tail(op)}`);
    page.endOperation(op, indent);
  }

  private block(block: Block, indent: string): void {
    const { page } = this;
    const textOf = (each: Argument): string => `${this.nameOf(each)}: ${each.type}${location(each)}`;
    const operations = this.operationsOf(block);
    page.startBlock(block, indent);
    if (
      block.previous !== null ||
      block.arguments.length > 0 ||
      operations.length === 0 ||
      block.isUsed ||
      block.name !== undefined
    ) {
      page.write(indent + this.nameOf(block));
      if (block.arguments.length > 0) {
        page.write('(');
        page.arguments(block.arguments, textOf, indent);
        page.write(')');
      }
      page.write(':\n');
    }
    for (const op of operations) this.operation(op, `${indent}  `);
    page.endBlock(block, `${indent}  `);
  }

  private head(op: Operation): string {
    const list = (nodes: readonly (Value | Block)[]): string => nodes.map((each) => this.nameOf(each)).join(', ');
    const { results, successors } = op;
    const defined = isGroup(op) ? `${this.nameOf(results[0]).replace(/#0$/, '')}:${results.length}` : list(results);
    const properties = op.attribute(PROPERTIES);
    const names = propertyNames(op);
    return (
      `${defined && `${defined} = `}"${op.name}"(${list(op.operands)})` +
      (successors.length > 0 ? `[${list(successors)}]` : '') +
      (properties === undefined
        ? ''
        : ` <${Array.isArray(properties) ? dictionary(op, (name) => names.includes(name)) : String(properties)}>`)
    );
  }
}

function tail(op: Operation): string {
  const properties = propertyNames(op);
  const attributes = dictionary(op, (name) => !NOT_IN_DICTIONARY.has(name) && !properties.includes(name));
  const types = (values: readonly Value[]): string => values.map((value) => value.type.text).join(', ');
  const results = types(op.results);
  const returned = op.results.length === 1 && !results.startsWith('(') ? results : `(${results})`;
  return `${attributes === '{}' ? '' : ` ${attributes}`} : (${types(op.operands)}) -> ${returned}${location(op)}`;
}

function propertyNames(op: Operation): readonly AttributeValue[] {
  const names = op.attribute(PROPERTIES);
  return Array.isArray(names) ? names : [];
}

function dictionary(op: Operation, includes: (name: string) => boolean): string {
  const entries = [...op.attributes].filter(([name]) => includes(name));
  return `{${entries.map(([name, value]) => (value === true ? spellKey(name) : `${spellKey(name)} = ${spell(value)}`)).join(', ')}}`;
}

function spellKey(key: string): string {
  const name = key.replace(/^\{(.*)\}$/, '$1');
  return /^([a-zA-Z_][\w$.]*|".*")$/.test(name) ? name : `"${name.replace(/[^ !#-[\]-~]+/g, hexEscape)}"`;
}

function spell(value: AttributeValue): string {
  return Array.isArray(value) ? `[${value.map(spell).join(', ')}]` : textOfScalar(value);
}

function location(node: Operation | Argument): string {
  const text = node.attribute(LOCATION);
  return text === undefined ? '' : ` ${String(text)}`;
}
