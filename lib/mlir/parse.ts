import { checkOptions } from '../core/options.js';
import { Context } from '../core/stream/context.js';
import { toList, type AttributeValue } from '../ir/attributes.js';
import { Block } from '../ir/block.js';
import { Operation } from '../ir/operation.js';
import { decodeSource } from '../ir/text/decode.js';
import type { ParseOptions } from '../ir/text/parse-options.js';
import type { Type } from '../ir/type.js';
import { Argument, type Result, type Value } from '../ir/value.js';
import { LOCATION, mlir, mlirType, PREAMBLE, PROPERTIES, TRAILER } from './dialect.js';
import { Scanner } from './scanner.js';
import { Scopes, type Reference } from './scopes.js';

const VALUE_NAME = /%(?:\d+|[-a-zA-Z$._][-\w$.]*)/y;
const BLOCK_NAME = /\^(?:\d+|[-a-zA-Z$._][-\w$.]*)/y;
const BARE_NAME = /[a-zA-Z_][\w$.]*/y;
const ALIAS_NAME = /[#!](?:[-a-zA-Z_$][-\w$]*|\d+)/y;
const COUNT = /0x[\da-fA-F]{1,7}|\d{1,9}/y;
const LLVM_WORDS: ReadonlySet<string> = new Set(['define', 'declare', 'target', 'source_filename']);

/**
 * Reads MLIR's generic form, and returns its `builtin.module`. As in `mlir-opt`, other top-level operations are put
 * into a new one. Bad input throws a `ParseError`.
 */
export function parse(source: string | Uint8Array, options: ParseOptions = {}): Operation {
  checkOptions('parse()', options, ['context', 'filename', 'onOperation']);
  const { context = new Context(), filename = '<input>', onOperation } = options;
  const scanner = new Scanner(decodeSource(source, filename), filename);
  return context.silently(() => new Reader(context, scanner, onOperation).file());
}

class Reader {
  private readonly scopes: Scopes;
  /** What stood for block arguments that were used before their block. */
  private readonly standIns: (readonly [Value, Argument])[] = [];
  /** For each alias of a function type, where that type is written out. */
  private readonly signatures = new Map<string, number>();

  constructor(
    private readonly context: Context,
    private readonly scanner: Scanner,
    private readonly onOperation: ParseOptions['onOperation'],
  ) {
    this.scopes = new Scopes(context, scanner);
  }

  file(): Operation {
    const { scanner, context } = this;
    const body = new Block(context);
    const aliases = new Set<string>();
    const preamble: string[] = [];
    const trailer: string[] = [];
    this.scopes.enterRegion();
    for (let next = scanner.peek(); next !== ''; next = scanner.peek()) {
      if (next === '#' || next === '!') trailer.push(this.alias(aliases));
      else if (next === '{') trailer.push(this.resources());
      else {
        for (const line of trailer.splice(0)) preamble.push(line);
        this.operation(body);
      }
    }
    this.scopes.leaveRegion();
    for (const [name, offset] of scanner.aliasUses)
      if (!aliases.has(name)) scanner.fail(`${name} is never defined`, offset);
    for (const [standIn, argument] of this.standIns) {
      standIn.initType(argument.type);
      standIn.replaceAllUsesWith(argument);
    }

    const isWrapped =
      body.first?.name === 'builtin.module' && body.first === body.last && body.first.regions.length === 1;
    const module = isWrapped ? body.first! : Operation.create(context, mlir, 'builtin.module', { regions: 1 });
    if (isWrapped) module.remove();
    else body.insertAtEnd(module.regions[0]);
    if (preamble.length > 0) module.setAttribute(PREAMBLE, preamble);
    if (trailer.length > 0) module.setAttribute(TRAILER, trailer);
    return module;
  }

  private alias(defined: Set<string>): string {
    const { scanner } = this;
    const { at } = scanner;
    const name = scanner.match(ALIAS_NAME) ?? scanner.unexpected('the name of an alias');
    if (defined.has(name)) scanner.fail(`${name} is defined twice`, at);
    defined.add(name);
    scanner.expect('=');
    if (name[0] === '#') return `${name} = ${scanner.attribute()}`;
    const start = scanner.nextOffset();
    const type = scanner.type();
    const signature = type[0] === '(' ? start : this.signatures.get(type);
    if (signature !== undefined) this.signatures.set(name, signature);
    return `${name} = ${type}`;
  }

  private resources(): string {
    const { scanner } = this;
    const start = scanner.at;
    scanner.expect('{-#');
    while (!scanner.take('#-}')) {
      if (scanner.peek() === '"') scanner.string();
      else if (scanner.at++ >= scanner.text.length) scanner.fail("this '{-#' is never closed", start);
    }
    return scanner.text.slice(start, scanner.at).replaceAll('\t', ' ');
  }

  private operation(block: Block): void {
    const { scanner, scopes } = this;
    const start = scanner.nextOffset();
    const groups = scanner.peek() === '%' ? scanner.list('=', () => this.resultGroup()) : [];
    const name = this.operationName();
    scanner.expect('(');
    const references = scanner.list(')', () => this.operandReference());
    const successors = scanner.take('[') ? scanner.list(']', () => scopes.block(...this.blockName())) : [];
    const attributes = new Map<string, AttributeValue>();
    if (scanner.take('<')) this.properties(attributes);
    const regions = scanner.take('(') ? scanner.list(')', () => this.region()) : [];
    if (scanner.take('{')) this.dictionary(attributes);

    scanner.expect(':');
    const { operandTypes, resultTypes } = this.signature();
    const location = scanner.location();
    if (location !== undefined) attributes.set(LOCATION, location);
    if (operandTypes.length !== references.length)
      scanner.fail(`this has ${references.length} operands, and ${operandTypes.length} operand types`, start);

    const operands = references.map((reference, index) => scopes.use(reference, operandTypes[index]));
    const results = this.results(groups, resultTypes, start);
    const list = toList(this.context, attributes);
    const op = new Operation(this.context, mlir, name, operands, results, list, successors, regions.length);
    regions.forEach((blocks, index) => blocks.forEach((each) => each.insertAtEnd(op.regions[index])));
    op.appendUnseen(block);
    this.onOperation?.(op, (reason) => scanner.error(reason, start));
  }

  /** A function type, or an alias of one. */
  private signature(): { operandTypes: Type[]; resultTypes: Type[] } {
    const { scanner } = this;
    if (scanner.peek() === '!') {
      const { at } = scanner;
      const alias = scanner.type();
      const end = scanner.at;
      scanner.at = this.signatures.get(alias) ?? scanner.fail(`${alias} is not an alias of a function type`, at);
      const signature = this.signature();
      scanner.at = end;
      return signature;
    }
    scanner.expect('(');
    const operandTypes = scanner.list(')', () => this.type());
    scanner.expect('->');
    return { operandTypes, resultTypes: scanner.take('(') ? scanner.list(')', () => this.type()) : [this.type()] };
  }

  private operationName(): string {
    const { scanner } = this;
    if (scanner.peek() === '"') return scanner.string().slice(1, -1);
    const { at } = scanner;
    const word = scanner.match(BARE_NAME) ?? scanner.unexpected('an operation');
    if (LLVM_WORDS.has(word)) scanner.fail('this looks like LLVM IR, not MLIR', at);
    const advice = `'${word}' is in a custom form: convert the file with mlir-opt --mlir-print-op-generic`;
    throw scanner.error(advice, at, mlir.name);
  }

  private valueName(): Reference {
    const offset = this.scanner.nextOffset();
    return { key: this.scanner.match(VALUE_NAME) ?? this.scanner.unexpected('a value'), offset };
  }

  private blockName(): [name: string, offset: number] {
    const offset = this.scanner.nextOffset();
    return [this.scanner.match(BLOCK_NAME) ?? this.scanner.unexpected('a block'), offset];
  }

  private count(): number {
    return Number(this.scanner.match(COUNT) ?? this.scanner.unexpected('a number'));
  }

  private operandReference(): Reference {
    return member(this.valueName(), this.scanner.take('#') ? this.count() : 0);
  }

  private resultGroup(): readonly [Reference, number] {
    return [this.valueName(), this.scanner.take(':') ? this.count() : 1];
  }

  private results(groups: readonly (readonly [Reference, number])[], types: readonly Type[], offset: number): Result[] {
    const count = groups.reduce((sum, [, size]) => sum + size, 0);
    if (groups.length > 0 && count !== types.length)
      this.scanner.fail(`this names ${count} results, and has ${types.length} result types`, offset);
    const references =
      groups.length === 0
        ? types.map((_, index) => member({ key: `%#${offset}`, offset }, index))
        : groups.flatMap(([group, size]) => Array.from({ length: size }, (_, index) => member(group, index)));
    return references.map((reference, index) => named(this.scopes.defineResult(reference, types[index]), reference));
  }

  private type(): Type {
    return mlirType(this.context, this.scanner.type());
  }

  private properties(attributes: Map<string, AttributeValue>): void {
    const isDictionary = this.scanner.take('{');
    if (isDictionary) this.dictionary(attributes);
    attributes.set(PROPERTIES, isDictionary ? [...attributes.keys()] : this.scanner.attribute());
    this.scanner.expect('>');
  }

  private dictionary(attributes: Map<string, AttributeValue>): void {
    const { scanner } = this;
    const seen = new Set<string>();
    scanner.list('}', () => {
      const offset = scanner.nextOffset();
      const written =
        scanner.peek() === '"'
          ? scanner.string()
          : (scanner.match(BARE_NAME) ?? scanner.unexpected('the name of an attribute'));
      const name = written.replace(/^"([a-zA-Z_][\w$.]*)"$/, '$1');
      if (seen.has(name)) scanner.fail(`attribute ${name} is given twice`, offset);
      seen.add(name);
      // A property has first claim on its name.
      attributes.set(attributes.has(name) ? `{${name}}` : name, scanner.take('=') ? scanner.attribute() : true);
    });
  }

  private region(): Block[] {
    const { scanner } = this;
    const blocks: Block[] = [];
    scanner.expect('{');
    this.scopes.enterRegion();
    while (!scanner.take('}')) {
      if (scanner.peek() === '^') blocks.push(this.blockHeader());
      else if (blocks.length === 0) blocks.push(new Block(this.context));
      else this.operation(blocks[blocks.length - 1]);
    }
    this.scopes.leaveRegion();
    return blocks;
  }

  private blockHeader(): Block {
    const { scanner } = this;
    const block = this.scopes.defineBlock(...this.blockName());
    if (scanner.take('(')) block.initArguments(scanner.list(')', () => this.argument()));
    scanner.expect(':');
    return block;
  }

  private argument(): Argument {
    const reference = this.valueName();
    this.scanner.expect(':');
    const argument = named(new Argument(this.type()), reference);
    argument.setAttribute(LOCATION, this.scanner.location());
    const standIn = this.scopes.defineArgument(reference, argument);
    if (standIn) this.standIns.push([standIn, argument]);
    return argument;
  }
}

function member(group: Reference, index: number): Reference {
  return index === 0 ? group : { key: `${group.key}#${index}`, offset: group.offset };
}

/** The names that MLIR's printer makes up are no hints. */
function named<V extends Value>(value: V, { key }: Reference): V {
  if (!/^%(arg)?\d+$|#/.test(key)) value.initName(key.slice(1));
  return value;
}
