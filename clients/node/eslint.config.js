// For all of the project's JavaScript and TypeScript. `npm run lint` runs it at the top folder.
'use strict';

const js = require('@eslint/js');
const globals = require('globals');
const typescript = require('typescript-eslint');

module.exports = [
  { ignores: ['**/dist/'] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ['**/*.ts', '**/*.mts'] })),
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  { files: ['src/**/*.js'], languageOptions: { sourceType: 'module', globals: globals.browser } },
  { files: ['docs/**/static/*.js'], languageOptions: { globals: globals.browser } },
  { rules: { eqeqeq: 'error', 'max-len': ['error', 100] } },
];
