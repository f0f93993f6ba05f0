import { checkOptions } from '../../core/options.js';
import type { Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import type { AttributeInit } from '../../ir/attributes.js';
import { Block } from '../../ir/block.js';
import { Builder, type BuilderOptions } from '../../ir/builder.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import { Operation } from '../../ir/operation.js';
import { encodeUtf8 } from '../../ir/text/decode.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { Constants, isGlobal } from '../ir/constants.js';
import { llvm } from '../ir/dialect.js';
import { GlobalVariable, LlvmFunction, type Linkage } from '../ir/globals.js';
import { typeOf, Types, type FunctionType, type LlvmType, type StructType } from '../ir/types.js';
import { spacesOf } from '../syntax/default-spaces.js';
import { quote } from '../syntax/strings.js';
import { foldConstants } from './fold.js';

/** Options for a new function or global variable. */
export interface GlobalOptions {
  /** It is `external` by default. */
  readonly linkage?: Linkage;
}

/** The part of `LlvmBuilder` that makes what instructions go into and refer to. */
export abstract class ModuleBuilder extends Builder {
  /** The types of its context. */
  readonly types: Types;
  /** The constants of its context. */
  readonly constants: Constants;

  /** It folds integer constants, unless `options` give another folder. */
  constructor(context: Context, options: BuilderOptions = {}) {
    super(context, { ...options, folder: options.folder === undefined ? foldConstants : options.folder });
    this.types = Types.of(context);
    this.constants = Constants.of(context);
  }

  /** Adds a function without a body to the end of a module. */
  declareFunction(module: Operation, name: string, type: FunctionType, options: GlobalOptions = {}): LlvmFunction {
    checkOptions('a function', options, ['linkage']);
    if (type?.kind !== 'function') throw new EditError('type-mismatch', `a function cannot have type ${type}`);
    const address = this.pointerIn(module, type, 'P');
    const attributes = { linkage: spelt(options.linkage), functionType: type };
    return LlvmFunction.of(this.addGlobal(module, 'function', name, address, [], attributes))!;
  }

  /** Adds a function with an empty entry block to the end of a module, and moves the insertion point there. */
  defineFunction(module: Operation, name: string, type: FunctionType, options: GlobalOptions = {}): LlvmFunction {
    return this.context.batch(() => {
      const declared = this.declareFunction(module, name, type, options);
      const entry = new Block(this.context, { name: 'entry', argumentTypes: type.parameters });
      entry.insertAtEnd(declared.op.regions[0]);
      this.setInsertionPoint(InsertionPoint.atEnd(entry));
      return declared;
    });
  }

  /** Adds an empty block to the end of the function that the insertion point is in. */
  block(name?: string): Block {
    const region = this.insertionPoint?.block.region;
    if (region?.parent.name !== 'function')
      throw new EditError('detached', 'cannot add a block: the insertion point is in no function');
    const block = new Block(this.context, { name });
    block.insertAtEnd(region);
    return block;
  }

  /** Adds a global variable with an initializer or, given only a type, declares one. */
  globalVariable(
    module: Operation,
    name: string | undefined,
    content: Value | LlvmType,
    options: GlobalOptions & {
      /** Promises that the program never writes to it, so that it prints as `constant` in place of `global`. */
      readonly constant?: boolean;
    } = {},
  ): GlobalVariable {
    checkOptions('globalVariable()', options, ['linkage', 'constant']);
    const operands = 'type' in content ? [content] : [];
    const valueType = 'type' in content ? typeOf(content) : content;
    if (operands.some((each) => each.kind !== 'constant' && !isGlobal(each)))
      throw new EditError('invalid-argument', `${content} is not a constant`);
    const attributes = { linkage: spelt(options.linkage), constant: options.constant || undefined, valueType };
    const address = this.pointerIn(module, valueType, 'G');
    return GlobalVariable.of(this.addGlobal(module, 'global', name, address, operands, attributes))!;
  }

  /** Adds a private constant that holds `text` in UTF-8 and then a null byte, and returns its address. */
  globalString(module: Operation, text: string, name?: string): Value {
    const type = this.types.array(encodeUtf8(text).length + 1, this.types.i8);
    const bytes = this.constants.compose(type, 'string', [`c${quote(`${text}\0`)}`]);
    return this.globalVariable(module, name, bytes, { linkage: 'private', constant: true }).address;
  }

  /** Adds a named struct to a module. Without fields, it is opaque. */
  namedStruct(
    module: Operation,
    name: string,
    fields?: readonly LlvmType[],
    options: {
      /** Lays the fields out with no padding between them. */
      readonly packed?: boolean;
    } = {},
  ): StructType {
    checkOptions('namedStruct()', options, ['packed']);
    const { packed = false } = options;
    const type = this.types.identified(name, fields && this.types.struct(fields).fields, packed);
    const known = attributeOf(bodyOf(module).parent!, 'types') ?? [];
    if (known.some((each) => each.text === type.text))
      throw new EditError('name-clash', `the module already has a type ${type}`);
    module.setAttribute('types', [...known, type]);
    return type;
  }

  /** @internal A pointer as the module writes them, in the address space that its layout gives to `use`. */
  protected pointerIn(module: Operation | undefined, pointee: LlvmType, use: 'A' | 'G' | 'P'): LlvmType {
    return this.types.pointer(spacesOf(module).get(use)!, module?.attribute('typedPointers') ? pointee : undefined);
  }

  private addGlobal(
    module: Operation,
    kind: string,
    name: string | undefined,
    type: LlvmType,
    operands: Value[],
    attributes: AttributeInit,
  ): Operation {
    const op = Operation.create(this.context, llvm, kind, {
      operands,
      resultTypes: [type],
      attributes,
      regions: kind === 'function' ? 1 : 0,
    });
    op.result.initName(name || undefined);
    return this.at(InsertionPoint.atEnd(bodyOf(module)), () => this.insert(op));
  }
}

function bodyOf(module: Operation): Block {
  if (module?.name !== 'module') throw new EditError('invalid-argument', `expected a module, not ${module}`);
  return module.regions[0].first!;
}

/** External linkage is the one that is not written. */
function spelt(linkage: Linkage | undefined): Linkage | undefined {
  return linkage === 'external' ? undefined : linkage;
}
