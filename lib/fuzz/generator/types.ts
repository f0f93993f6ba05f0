/* The generator holds a type as the text that LLVM has for it. These answer questions about such texts. */

const PARAMETER_NAMES: Readonly<Record<string, readonly string[]>> = {
  i32: ['%a', '%b'],
  i8: ['%c', '%c2'],
  i64: ['%d', '%d2'],
  ptr: ['%p', '%q', '%r'],
  float: ['%x', '%y'],
  double: ['%u', '%w'],
};

export function parameterName(type: string, index: number): string {
  const names = PARAMETER_NAMES[type] ?? [`%e.${suffixOf(type)}`, `%g.${suffixOf(type)}`];
  return names[index % names.length];
}

/** The type as it ends the name of an intrinsic. */
export function suffixOf(type: string): string {
  const scalar = elementOf(type);
  const suffix = { float: 'f32', double: 'f64', ptr: 'p0' }[scalar] ?? scalar.replace(/\W/g, '');
  return isVector(type) ? `v${lengthOf(type)}${suffix}` : suffix;
}

export const isVector = (type: string): boolean => type[0] === '<';
export const isAggregate = (type: string): boolean => type[0] === '{' || type[0] === '[';
export const elementOf = (type: string): string => (isVector(type) ? type.slice(type.indexOf('x') + 2, -1) : type);
export const lengthOf = (type: string): number => (isVector(type) ? parseInt(type.slice(1)) : 1);
export const isInteger = (type: string): boolean => elementOf(type)[0] === 'i';
export const isScalarInteger = (type: string): boolean => isInteger(type) && !isVector(type);
export const isFloat = (type: string): boolean => elementOf(type) === 'float' || elementOf(type) === 'double';
export const vectorOf = (length: number, element: string): string => `<${length} x ${element}>`;

/** `element`, or a vector of it if `shape` is one. */
export const shapedLike = (shape: string, element: string): string =>
  isVector(shape) ? vectorOf(lengthOf(shape), element) : element;

/** The bits of a scalar, or of one lane. */
export function bitsOf(type: string): number {
  const scalar = elementOf(type);
  if (isInteger(scalar)) return Number(scalar.slice(1));
  return scalar === 'float' ? 32 : 64;
}

export const bytesOf = (type: string): number => Math.ceil(bitsOf(type) / 8) * lengthOf(type);
