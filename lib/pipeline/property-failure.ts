/** A property that does not hold. */
export class PropertyFailure extends Error {
  /** Always `PropertyFailure`. */
  override readonly name = 'PropertyFailure';
}
