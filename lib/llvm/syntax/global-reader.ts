import type { AttributeValue } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Region } from '../../ir/region.js';
import { Argument, type Value } from '../../ir/value.js';
import { CASTS } from '../ir/opcodes.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { InstructionReader } from './instruction-reader.js';
import { FUNCTION_OPERANDS, GLOBAL_PREFIXES, PLACEMENTS, SANITIZER_FLAGS, UNNAMED_ADDRESS } from './keywords.js';
import type { Lexer } from './lexer.js';
import type { Readers } from './readers.js';
import type { Name, Symbols } from './symbols.js';

const VARIABLE_KINDS: ReadonlySet<string> = new Set(['global', 'constant', 'alias', 'ifunc']);

interface Parameter {
  readonly type: LlvmType;
  readonly attributes: string;
  readonly name: Name | undefined;
  readonly offset: number;
}

/** Reads functions, variables, aliases and ifuncs into a module's body. */
export class GlobalReader {
  /** Where each comdat is first used. */
  readonly comdatUses = new Map<string, number>();
  private readonly lexer: Lexer;
  private readonly instructions: InstructionReader;
  private attributes: AttributeValue[] = [];

  constructor(
    private readonly readers: Readers,
    private readonly body: Block,
  ) {
    this.lexer = readers.lexer;
    this.instructions = new InstructionReader(readers);
  }

  /** `@name = ...` */
  variable(): void {
    const { lexer, readers } = this;
    const { types, values } = readers;
    const { start } = lexer;
    const name = lexer.expectName('@name', 'a global');
    lexer.expect('=');
    this.attributes = [];
    const isDeclaration = lexer.word === 'external' || lexer.word === 'extern_weak';
    this.prefixes();
    const threadLocal = lexer.start;
    if (lexer.takeWord('thread_local')) {
      lexer.skipGroup();
      this.set('threadLocal', lexer.since(threadLocal));
    }
    this.set('unnamedAddress', lexer.takeOneOf(UNNAMED_ADDRESS));
    const space = types.addressSpace() ?? 0;
    if (lexer.takeWord('externally_initialized')) this.set('externallyInitialized', true);
    const kind = lexer.takeOneOf(VARIABLE_KINDS) ?? lexer.unexpected("'global', 'constant', 'alias' or 'ifunc'");
    const isVariable = kind === 'global' || kind === 'constant';
    const valueType = isVariable ? types.valueType() : types.type();
    if (kind === 'constant') this.set('constant', true);
    this.set('valueType', valueType);

    const operands: Value[] = [];
    if (!isVariable) operands.push(this.aliasee(valueType));
    else if (!isDeclaration) operands.push(values.value(valueType));
    while (lexer.take(',')) {
      if (lexer.at('!name')) readers.metadata.attachment(this.attributes, 'global');
      else if (!this.placement(name))
        this.set(lexer.takeOneOf(SANITIZER_FLAGS) ?? lexer.unexpected('a property of a global'), true);
    }
    this.set('functionAttributes', readers.attributes.functionAttributes('global'));
    const target = isVariable ? undefined : typeOf(operands[0]);
    const address = types.pointerTo(valueType, target?.kind === 'pointer' ? target.addressSpace : space);
    const result = values.globals.defineResult(name, address, start);
    readers.append(this.body, start, isVariable ? 'global' : kind, operands, result, this.attributes);
  }

  /** `define ...` or `declare ...` */
  function(): void {
    const { lexer, readers } = this;
    const { types, values } = readers;
    const { start } = lexer;
    const hasBody = lexer.word === 'define';
    lexer.advance();
    this.attributes = [];
    if (!hasBody) this.attachments();
    this.prefixes();
    this.set('callingConvention', readers.attributes.callingConvention());
    this.set('returnAttributes', readers.attributes.parameterAttributes() || undefined);
    const returnType = types.type();
    const nameStart = lexer.start;
    const name = lexer.expectName('@name', 'the name of a function');
    lexer.expect('(');
    const { parameters, variadic } = types.parameters(() => this.parameter());
    const parameterTypes = parameters.map((each) => each.type);
    const type = types.types.function(returnType, parameterTypes, variadic);
    this.set('functionType', type);
    if (!hasBody && parameters.some((each) => each.attributes)) {
      this.set('parameterAttributes', Object.freeze(parameters.map((each) => each.attributes)));
    }
    this.set('unnamedAddress', lexer.takeOneOf(UNNAMED_ADDRESS));
    const space = types.codeSpace((key, value) => this.set(key, value));
    const address = types.pointerTo(type, space);
    const operands = this.functionProperties(name);
    if (hasBody) this.attachments();
    const result = values.globals.defineResult(name, address, nameStart);
    const op = readers.append(this.body, start, 'function', operands, result, this.attributes);
    if (hasBody) this.functionBody(op, name, parameters);
  }

  /** `uselistorder` and `uselistorder_bb` only matter to bitcode. */
  skipUseListOrder(): void {
    const { lexer, readers } = this;
    if (lexer.takeWord('uselistorder_bb')) {
      lexer.expect('@name');
      lexer.expect(',');
      lexer.expect('%name');
    } else {
      lexer.advance();
      const type = readers.types.type();
      if (!lexer.take('%name')) readers.values.value(type);
    }
    lexer.expect(',');
    lexer.expect('{');
    lexer.list('}', () => lexer.expectCount());
  }

  private set(name: string, value: AttributeValue | undefined): void {
    if (value === undefined) return;
    const index = this.attributes.findIndex((each, at) => at % 2 === 0 && each === name);
    if (index < 0) this.attributes.push(name, value);
    else this.attributes[index + 1] = value;
  }

  private prefixes(): void {
    for (const [attribute, words] of GLOBAL_PREFIXES) {
      const word = this.lexer.takeOneOf(words);
      if (word !== 'external') this.set(attribute, word);
    }
  }

  private attachments(): void {
    while (this.lexer.at('!name')) this.readers.metadata.attachment(this.attributes, 'global');
  }

  /** Reads a section, partition, code model, alignment or comdat, if one is here. */
  private placement(owner: Name): boolean {
    const { lexer } = this;
    const { word, start } = lexer;
    if (lexer.takeOneOf(PLACEMENTS)) this.set(word, lexer.expectString());
    else if (lexer.takeWord('align')) this.set('align', this.readers.alignment());
    else if (lexer.takeWord('comdat')) {
      const isNamed = lexer.take('(');
      const comdat = String(isNamed ? lexer.expectName('$name', 'a comdat') : owner);
      if (isNamed) lexer.expect(')');
      if (!this.comdatUses.has(comdat)) this.comdatUses.set(comdat, start);
      this.set('comdat', comdat);
    } else return false;
    return true;
  }

  private aliasee(valueType: LlvmType): Value {
    const { lexer, readers } = this;
    lexer.expect(',');
    const isBare = CASTS.has(lexer.word) || lexer.word === 'getelementptr';
    return isBare ? readers.values.value(readers.values.typeOfBareExpression(valueType)) : readers.values.typedValue();
  }

  private parameter(): Parameter {
    const { lexer, readers } = this;
    const type = readers.types.valueType();
    const attributes = readers.attributes.parameterAttributes();
    const { name, start: offset } = lexer;
    return { type, attributes, name: lexer.take('%name') ? name : undefined, offset };
  }

  /** Reads what follows the parameters, and returns the function's operands. */
  private functionProperties(name: Name): Value[] {
    const { lexer, readers } = this;
    const attributes: AttributeValue[] = [];
    const roles: string[] = [];
    const operands: Value[] = [];
    for (;;) {
      for (const attribute of readers.attributes.functionAttributes('global') ?? []) attributes.push(attribute);
      const role = lexer.takeOneOf(FUNCTION_OPERANDS);
      if (role !== undefined) {
        roles.push(role);
        operands.push(readers.values.typedValue());
      } else if (lexer.takeWord('gc')) this.set('gc', lexer.expectString());
      else if (!this.placement(name)) break;
    }
    if (attributes.length > 0) this.set('functionAttributes', Object.freeze(attributes));
    if (roles.length > 0) this.set('operandRoles', Object.freeze(roles));
    return operands;
  }

  private functionBody(op: Operation, name: Name, parameters: readonly Parameter[]): void {
    const { lexer } = this;
    const { values } = this.readers;
    const locals = values.symbolsOf(name, lexer.start);
    values.locals = locals;
    const entryArguments = parameters.map(({ type, attributes, name, offset }) => {
      const argument = new Argument(type);
      if (attributes) argument.initAttributes(['attributes', attributes]);
      locals.defineArgument(name, argument, offset);
      return argument;
    });
    const [region] = op.regions;
    lexer.expect('{');
    this.block(region, locals).initArguments(entryArguments);
    while (!lexer.take('}')) this.block(region, locals);
    locals.close();
    values.locals = null;
  }

  private block(region: Region, locals: Symbols): Block {
    const { lexer } = this;
    const { name, start } = lexer;
    const block = locals.defineBlock(lexer.take('label') ? name : undefined, start);
    block.appendUnseen(region);
    let isEnded = false;
    while (!isEnded) {
      if (lexer.at('label') || lexer.at('}')) lexer.fail('the block before this has no terminator');
      isEnded = this.instructions.read(block);
    }
    while (lexer.word === 'uselistorder') this.skipUseListOrder();
    return block;
  }
}
