import type { Context } from '../../core/stream/context.js';
import type { AttributeValue } from '../../ir/attributes.js';
import type { Operation } from '../../ir/operation.js';
import type { Side, Translation } from '../../ir/reconcile/translation.js';
import { Type } from '../../ir/type.js';
import { LOCATION, mlirType, PREAMBLE, PROPERTIES, symbolNameOf, TRAILER } from '../dialect.js';
import type { AliasMap } from './aliases.js';
import type { Imports } from './imports.js';

/** Types and attributes are text, in which only the names that a tool makes up have to be translated. */
export class MlirTranslation implements Translation {
  readonly nameSeparator = '_';
  private readonly types = new Map<Type, Type>();

  constructor(
    private readonly context: Context,
    private readonly aliases: AliasMap,
    private readonly imports?: Imports,
  ) {}

  type(type: Type): Type {
    if (!this.types.has(type)) this.types.set(type, mlirType(this.context, this.aliases.inText(type.text)));
    return this.types.get(type)!;
  }

  attribute(name: string, value: AttributeValue): AttributeValue {
    if (typeof value === 'string') return this.aliases.inText(this.imports?.inAttribute(name, value) ?? value);
    if (value instanceof Type) return this.type(value);
    return Array.isArray(value) ? value.map((each: AttributeValue) => this.attribute(name, each)) : value;
  }

  hint(part: AttributeValue, side: Side): string {
    return side === 'source' ? this.aliases.inText(String(part)) : String(part);
  }

  symbolOf(op: Operation): string | undefined {
    return symbolNameOf(op);
  }

  isTable(name: string): boolean {
    return name === PREAMBLE || name === TRAILER;
  }

  isOrdered(name: string): boolean {
    return name !== LOCATION && name !== PROPERTIES && !this.isTable(name);
  }
}
