/** The folder `viewer/`, as `build.config.js` has bundled it. */
declare module '#viewer' {
  const viewer: { readonly script: string; readonly style: string };
  export default viewer;
}
