import type { BundleShape } from '../ir/call.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import type { InstructionReader } from './instruction-reader.js';

/** Reads what `call`, `invoke` and `callbr` share, and returns the type of the result. */
export function readCall(reader: InstructionReader): LlvmType {
  const { lexer, readers, operands } = reader;
  const { attributes, types, values } = readers;
  reader.set('callingConvention', attributes.callingConvention());
  reader.set('returnAttributes', attributes.parameterAttributes() || undefined);
  const space = types.codeSpace((name, value) => reader.set(name, value));
  const written = types.type();
  // The callee's type may depend on the arguments, so it is read after them.
  const calleeStart = lexer.start;
  values.skipValue();
  readArguments(reader);

  const isTyped = types.mode === 'typed';
  const signature =
    written.kind === 'function' || !isTyped ? written : reader.types.function(written, operands.map(typeOf));
  if (written.kind === 'function') {
    const { parameters, variadic } = written;
    if (variadic ? operands.length < parameters.length : operands.length !== parameters.length) {
      lexer.fail(`${written} takes ${parameters.length} arguments, not ${operands.length}`, calleeStart);
    }
    parameters.forEach((type, index) => {
      const actual = typeOf(operands[index]);
      if (actual !== type)
        types.mismatch(`argument ${index} must have type ${type}, not ${actual}`, calleeStart, actual, type);
    });
    if (variadic) reader.set('functionType', written);
  }
  reader.set('functionAttributes', attributes.functionAttributes('call'));
  if (lexer.take('[')) reader.set('bundles', Object.freeze(lexer.list(']', () => readBundle(reader))));

  const { previousEnd } = lexer;
  lexer.seek(calleeStart);
  reader.operand(types.pointerTo(signature, space));
  lexer.seek(previousEnd);
  return written.kind === 'function' ? written.returnType : written;
}

function readArguments(reader: InstructionReader): void {
  const { lexer, readers } = reader;
  lexer.expect('(');
  if (lexer.take(')')) return;
  const texts: string[] = [];
  let hasAttributes = false;
  do {
    // A `musttail` call passes on its function's variable arguments. The printer adds the dots again.
    if (lexer.take('...')) continue;
    const type = reader.type();
    const text = readers.attributes.parameterAttributes();
    reader.argument(type);
    texts.push(text);
    hasAttributes ||= text !== '';
  } while (lexer.take(','));
  if (!lexer.take(')')) lexer.unexpected("',' or ')'");
  if (hasAttributes) reader.set('parameterAttributes', readers.attributes.frozen(texts));
}

function readBundle(reader: InstructionReader): BundleShape {
  const tag = reader.lexer.expectString();
  reader.lexer.expect('(');
  return Object.freeze([tag, reader.lexer.list(')', () => reader.argument(reader.type())).length] as const);
}
