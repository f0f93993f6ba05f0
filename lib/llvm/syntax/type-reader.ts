import { EditError } from '../../core/stream/edit-error.js';
import type { Operation } from '../../ir/operation.js';
import { clip, ParseError } from '../../ir/text/parse-error.js';
import { attributeOf } from '../ir/attributes.js';
import { Types, type LlvmType, type PointerType, type StructType } from '../ir/types.js';
import { impliesCodeSpace, spacesOf, SPELT_SPACE } from './default-spaces.js';
import { Lexer } from './lexer.js';
import { isNamedStruct, structNameIn } from './type-text.js';

/**
 * A file does not say which pointers it has. It is read as `undecided` until a typed pointer shows up, and then again as
 * `typed`; if it mixes the two, or its typed pointers disagree, it is read as `opaque`, as LLVM 17 and later do.
 */
export type PointerMode = 'undecided' | 'typed' | 'opaque';

/** Thrown to start again in another mode. */
export class WrongPointerMode extends Error {
  constructor(readonly mode: PointerMode) {
    super();
  }
}

/** Reads types, and keeps a module's named ones. */
export class TypeReader {
  /** Named structs, in order of definition. */
  readonly structs: StructType[] = [];
  /** Old-style names for types that are not structs. Attributes that are kept as text may use them. */
  readonly aliases: string[] = [];
  private spaces = spacesOf(undefined);
  private isCodeSpaceImplied = false;
  private readonly named = new Map<string | number, LlvmType>();
  private readonly undefinedAt = new Map<LlvmType, number>();
  private readonly byWord = new Map<string, LlvmType | null>();

  constructor(
    private readonly lexer: Lexer,
    readonly types: Types,
    readonly mode: PointerMode,
  ) {}

  /** Whether the current word is, or starts, a type. */
  get atTypeWord(): boolean {
    const { word } = this.lexer;
    return word === 'target' || (word !== '' && this.typeForWord(word) !== null);
  }

  pointerTo(pointee: LlvmType, addressSpace: number): PointerType {
    if (this.mode === 'typed') return this.checked(() => this.types.pointer(addressSpace, pointee));
    return addressSpace === 0 ? this.types.ptr : this.checked(() => this.types.pointer(addressSpace));
  }

  /** Takes the address spaces of a module, as far as that has been read. */
  useSpacesOf(module: Operation): void {
    this.spaces = spacesOf(module);
    this.isCodeSpaceImplied = impliesCodeSpace(module);
  }

  /** The address space of a function or a callee. `mark` is given the attribute that keeps its spelling, if it needs one. */
  codeSpace(mark: (name: string, value: string) => void): number {
    const written = this.addressSpace();
    if (written !== undefined && this.isCodeSpaceImplied) mark(SPELT_SPACE, 'written');
    return written ?? this.spaces.get('P')!;
  }

  /** An optional `addrspace(N)`, or `addrspace("name")` with a name from the data layout. */
  addressSpace(): number | undefined {
    const { lexer } = this;
    if (!lexer.takeWord('addrspace')) return undefined;
    lexer.expect('(');
    const { start, source } = lexer;
    const space = lexer.at('string') ? this.spaces.get(lexer.expectString()) : lexer.expectCount();
    if (space === undefined) return lexer.fail(`the data layout names no address space ${clip(source)}`, start);
    lexer.expect(')');
    return space;
  }

  /** A type that a value can have. */
  valueType(): LlvmType {
    const { start } = this.lexer;
    const type = this.type();
    return type.kind === 'void' || type.kind === 'function'
      ? this.lexer.fail(`a value cannot have type ${type}`, start)
      : type;
  }

  type(): LlvmType {
    const { lexer } = this;
    let type = this.baseType();
    for (let depth = 1; lexer.token === '*' || lexer.token === '(' || lexer.word === 'addrspace'; depth++) {
      lexer.checkNesting(depth);
      type = lexer.take('(') ? this.functionType(type) : this.typedPointer(type);
    }
    return type;
  }

  /** What follows the `(` of a signature, with each parameter as `read` gives it. */
  parameters<Parameter>(read: () => Parameter): { parameters: Parameter[]; variadic: boolean } {
    const { lexer } = this;
    const items = lexer.list(')', () => {
      if (!lexer.take('...')) return read();
      return lexer.at(')') ? null : lexer.unexpected("')'");
    });
    return { parameters: items.filter((each) => each !== null), variadic: items.at(-1) === null };
  }

  /** What follows `%name = type`. */
  define(name: string | number, start: number): void {
    const { lexer } = this;
    const earlier = this.named.get(name);
    if (earlier && !this.undefinedAt.has(earlier)) lexer.fail(`type ${earlier} is defined twice`, start);
    const struct = this.reference(name, start) as StructType;
    const body = lexer.takeWord('opaque') ? undefined : this.type();
    if (body === undefined || (body.kind === 'struct' && !isNamedStruct(body))) {
      this.structs.push(Object.assign(struct, { fields: body?.fields, packed: body?.packed ?? false }));
    } else {
      if (earlier || body === struct)
        lexer.fail(`${struct} is not a struct, so it cannot be used before its definition`, start);
      this.named.set(name, body);
      this.aliases.push(`${struct} = type ${body}`);
    }
    this.undefinedAt.delete(struct);
  }

  /** Makes a struct of an existing module known, for reading a fragment of that. */
  adopt(struct: StructType): void {
    this.named.set(structNameIn(struct.text), struct);
  }

  finish(): void {
    for (const [type, offset] of this.undefinedAt) this.lexer.fail(`type ${type} is never defined`, offset);
  }

  /** Two types that should be equal are not. Between typed pointers, that is how LLVM 17 and later read old files. */
  mismatch(reason: string, offset: number, left: LlvmType, right: LlvmType): never {
    if (this.mode === 'typed' && left.text.includes('*') && right.text.includes('*'))
      throw new WrongPointerMode('opaque');
    return this.lexer.fail(reason, offset);
  }

  private baseType(): LlvmType {
    const { lexer, types } = this;
    const { start, word, name } = lexer;
    const simple = word === '' ? null : this.typeForWord(word);
    if (simple !== null) {
      lexer.advance();
      if (simple !== types.ptr) return simple;
      if (this.mode === 'typed') throw new WrongPointerMode('opaque');
      return lexer.word === 'addrspace' ? this.pointerTo(simple, this.addressSpace()!) : simple;
    }
    if (lexer.take('%name')) return this.reference(name, start);
    lexer.enter();
    const type = this.compositeType();
    lexer.leave();
    return type;
  }

  private compositeType(): LlvmType {
    const { lexer, types } = this;
    if (lexer.take('{')) return types.struct(lexer.list('}', () => this.valueType()));
    if (lexer.takeWord('target')) {
      lexer.expect('(');
      const parameters = lexer.list(')', () => {
        const { start } = lexer;
        return lexer.take('string') || lexer.take('integer') ? lexer.since(start) : String(this.type());
      });
      return types.target(`target(${parameters.join(', ')})`);
    }
    const isArray = lexer.take('[');
    if (!isArray && !lexer.take('<')) lexer.unexpected('a type');
    if (!isArray && lexer.take('{')) {
      const fields = lexer.list('}', () => this.valueType());
      lexer.expect('>');
      return types.struct(fields, true);
    }
    const scalable = !isArray && lexer.takeWord('vscale');
    if (scalable) lexer.expectWord('x');
    const length = BigInt(lexer.digits ?? lexer.unexpected('a length'));
    lexer.advance();
    lexer.expectWord('x');
    const element = this.valueType();
    const type = this.checked(() =>
      isArray ? types.array(length, element) : types.vector(Number(length), element, scalable),
    );
    lexer.expect(isArray ? ']' : '>');
    return type;
  }

  private functionType(returnType: LlvmType): LlvmType {
    const { lexer } = this;
    lexer.enter();
    const { parameters, variadic } = this.parameters(() => this.valueType());
    lexer.leave();
    return this.types.function(returnType, parameters, variadic);
  }

  private typedPointer(pointee: LlvmType): LlvmType {
    const space = this.addressSpace() ?? 0;
    if (pointee.kind === 'void' || pointee.kind === 'label')
      this.lexer.fail(`there are no pointers to ${pointee}: use ptr`);
    this.lexer.expect('*');
    if (this.mode === 'undecided') throw new WrongPointerMode('typed');
    return this.pointerTo(pointee, space);
  }

  private reference(name: string | number, offset: number): LlvmType {
    let type = this.named.get(name);
    if (type === undefined) {
      type = this.types.identified(name);
      this.named.set(name, type);
      this.undefinedAt.set(type, offset);
    }
    return type;
  }

  private typeForWord(word: string): LlvmType | null {
    // Nearly all types that a file names are one of these, and to compare is faster than to look up.
    if (word === 'ptr') return this.types.ptr;
    if (word === 'i32') return this.types.i32;
    if (word === 'i64') return this.types.i64;
    if (word === 'i8') return this.types.i8;
    const known = this.byWord.get(word);
    return known === undefined ? this.learnWord(word) : known;
  }

  private learnWord(word: string): LlvmType | null {
    const type = this.checked(() => this.types.named(word)) ?? null;
    this.byWord.set(word, type);
    return type;
  }

  private checked<T>(create: () => T): T {
    try {
      return create();
    } catch (error) {
      if (error instanceof EditError) this.lexer.fail(error.message);
      throw error;
    }
  }
}

/** A type that an attribute such as `byval` holds as text; undefined if it cannot be read. */
export function parseType(module: Operation, text: string): LlvmType | undefined {
  const lexer = new Lexer(text, '');
  const reader = new TypeReader(lexer, Types.of(module.context), 'opaque');
  reader.useSpacesOf(module);
  for (const struct of attributeOf(module, 'types') ?? []) reader.adopt(struct);
  try {
    lexer.advance();
    return reader.type();
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
