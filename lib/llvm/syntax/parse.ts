import { checkOptions } from '../../core/options.js';
import { Context } from '../../core/stream/context.js';
import type { AttributeValue } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { decodeSource } from '../../ir/text/decode.js';
import type { ParseOptions } from '../../ir/text/parse-options.js';
import { Call } from '../ir/call.js';
import { createModule } from '../ir/module.js';
import { typeOf } from '../ir/types.js';
import { GlobalReader } from './global-reader.js';
import { COMDAT_KINDS } from './keywords.js';
import { Lexer } from './lexer.js';
import { Readers } from './readers.js';
import { spellName } from './strings.js';
import { WrongPointerMode, type PointerMode } from './type-reader.js';

/** Reads the text that LLVM 14 to 22 write, and returns the module. Bad input throws a `ParseError`. */
export function parse(source: string | Uint8Array, options: ParseOptions = {}): Operation {
  checkOptions('parse()', options, ['context', 'filename', 'onOperation']);
  const { context = new Context(), filename = '<input>', onOperation } = options;
  const text = decodeSource(source, filename);
  for (let mode: PointerMode = 'undecided'; ;) {
    const readers: Readers = new Readers(context, new Lexer(text, filename), mode, onOperation);
    try {
      return context.silently(() => new ModuleReader(readers).read());
    } catch (error) {
      if (!(error instanceof WrongPointerMode)) throw error;
      mode = error.mode;
    }
  }
}

class ModuleReader {
  private readonly lexer: Lexer;
  private readonly module: Operation;
  private readonly body: Block;
  private readonly globals: GlobalReader;
  private readonly comdats = new Map<string, string>();
  /** The module's attributes that are lists: named metadata, assembly and the summary. */
  private readonly lists = new Map<string, AttributeValue[]>();

  constructor(private readonly readers: Readers) {
    this.lexer = readers.lexer;
    this.module = createModule(readers.context);
    this.body = this.module.regions[0].first!;
    this.globals = new GlobalReader(readers, this.body);
  }

  read(): Operation {
    const { lexer, readers, module } = this;
    const { types, values, metadata, attributes } = readers;
    lexer.advance();
    while (!lexer.at('end')) this.entity();

    this.declareIntrinsics();
    types.finish();
    values.finish();
    for (const [name, offset] of this.globals.comdatUses) {
      if (!this.comdats.has(name)) lexer.fail(`comdat $${spellName(name)} is never defined`, offset);
    }
    for (const { node, operands, offset } of metadata.holders)
      readers.append(this.body, offset, 'metadata', operands, null, ['node', node]);
    const tables = {
      types: types.structs,
      typeAliases: types.aliases,
      comdats: [...this.comdats],
      attributeGroups: attributes.finish(),
      metadata: metadata.finish(),
    };
    for (const [name, list] of Object.entries(tables)) if (list.length > 0) module.setAttribute(name, list);
    if (types.mode === 'typed') module.setAttribute('typedPointers', true);
    for (const [name, list] of this.lists) module.setAttribute(name, list);
    return module;
  }

  private entity(): void {
    const { lexer, readers, globals, module } = this;
    const { start, name } = lexer;
    switch (lexer.word || lexer.token) {
      case 'define':
      case 'declare':
        return globals.function();
      case '@name':
        return globals.variable();
      case '!0':
        return readers.metadata.define();
      case '!name':
        return this.namedMetadata();
      case '%name':
        this.skipToValue();
        if (!lexer.takeWord('type'))
          lexer.fail(`expected 'type': an instruction must be inside a function${mlirHint(lexer)}`);
        return readers.types.define(name, start);
      case '$name':
        this.skipToValue();
        lexer.expectWord('comdat');
        if (this.comdats.has(String(name))) lexer.fail(`comdat $${spellName(name)} is defined twice`, start);
        this.comdats.set(String(name), lexer.takeOneOf(COMDAT_KINDS) ?? lexer.unexpected('a kind of comdat'));
        return;
      case '^0':
        return this.summaryEntry();
      case 'attributes':
        lexer.advance();
        return readers.attributes.defineGroup();
      case 'source_filename':
        this.skipToValue();
        return module.setAttribute('sourceFilename', lexer.expectString());
      case 'target':
        return this.target();
      case 'module':
        lexer.advance();
        if (!lexer.takeWord('asm')) lexer.fail(`expected 'asm'${mlirHint(lexer)}`);
        this.list('assembly').push(lexer.expectString());
        return;
      case 'uselistorder':
      case 'uselistorder_bb':
        return globals.skipUseListOrder();
      default:
        lexer.unexpected(`a function, a global, a type or metadata${mlirHint(lexer)}`);
    }
  }

  /** Moves past a name and its `=`. */
  private skipToValue(): void {
    this.lexer.advance();
    this.lexer.expect('=');
  }

  private list(name: string): AttributeValue[] {
    if (!this.lists.has(name)) this.lists.set(name, []);
    return this.lists.get(name)!;
  }

  private target(): void {
    const { lexer } = this;
    lexer.advance();
    const { word } = lexer;
    if (word !== 'triple' && word !== 'datalayout') lexer.unexpected("'triple' or 'datalayout'");
    this.skipToValue();
    const text = lexer.expectString();
    this.module.setAttribute(word === 'triple' ? 'triple' : 'dataLayout', text);
    this.readers.types.useSpacesOf(this.module);
  }

  private namedMetadata(): void {
    const { lexer, readers } = this;
    const nodes = this.list(readers.metadata.name());
    for (const token of ['=', '!', '{'] as const) lexer.expect(token);
    lexer.list('}', () => nodes.push(readers.metadata.node()));
  }

  private summaryEntry(): void {
    const { lexer } = this;
    const { start } = lexer;
    this.skipToValue();
    lexer.expect('label');
    if (lexer.at('(')) lexer.skipGroup();
    else lexer.expect('integer');
    this.list('summary').push(lexer.since(start));
  }

  /** LLVM lets a file call an intrinsic that it does not declare. The declaration made here is not printed either. */
  private declareIntrinsics(): void {
    const { readers } = this;
    const { globals } = readers.values;
    for (const [value, [name, offset]] of [...globals.pending]) {
      const call = Call.of(value.users[0]);
      if (value.kind === 'block' || !String(name).startsWith('llvm.') || call?.callee !== value) continue;
      const result = globals.defineResult(name, typeOf(value), offset);
      readers.append(this.body, offset, 'function', [], result, ['functionType', call.type, 'implicit', true]);
    }
  }
}

/** A line that starts with an operation of MLIR, in its generic form or in the custom form of a function or a module. */
const MLIR_LINE = /^\s*(%\S+ = )?("\w+\.[\w.]+"\(|func\.func |module \{)/m;
const HINT_REACH = 4096;

function mlirHint(lexer: Lexer): string {
  return MLIR_LINE.test(lexer.text.slice(0, HINT_REACH)) ? ' (this looks like MLIR)' : '';
}
