// Node.js reads and parses all of a file that it loads, so start-up time stays flat only if what a
// first-time user does not call is in a file that is not loaded.
interface Chunk {
  fileName: string;
  code: string;
  exports: string[];
}

const IMPORT_OF_INDEX = 'require("./index.js")';

/**
 * Takes index.js, which also exports its insides, and rest.js, which imports them. Gives an index.js
 * that exports exactly the public API, and a rest.js that it loads on the first call of one of its
 * functions.
 */
export function joinLazily(chunks: Chunk[]): Omit<Chunk, 'exports'>[] {
  const [index, rest] = ['index.js', 'rest.js'].map((name) =>
    chunks.find(({ fileName }) => fileName === name),
  );
  if (chunks.length !== 2 || !index || !rest?.code.includes(IMPORT_OF_INDEX)) {
    throw new Error(`Expected index.js and rest.js, not ${chunks.map((c) => c.fileName).join()}.`);
  }
  // One assignment for each name, because that is how `import` finds the names of a CommonJS file.
  const publicApi = rest.exports.map((name) =>
    index.exports.includes(name)
      ? `exports.${name} = shared.${name};`
      : `exports.${name} = function ${name}(...args) { return loadRest().${name}(...args); };`,
  );
  // rest.js is handed the shared code. Were it to require it, then after `jest.resetModules()` it
  // would get a second copy, with an error class of its own.
  const indexCode = `'use strict';
const shared = {};
(function (_exports) {
${index.code.replaceAll(/^(Object\.define\w+\()?exports\b/gm, '$1_exports')}
})(shared);
let rest;
const loadRest = () => (rest ??= require('./rest.js')(shared));
${publicApi.join('\n')}
`;
  const restCode = `'use strict';
module.exports = function (shared) {
const exports = {};
${rest.code.replaceAll(IMPORT_OF_INDEX, 'shared')}
return exports;
};
`;
  return [
    { fileName: index.fileName, code: indexCode },
    { fileName: rest.fileName, code: restCode },
  ];
}
