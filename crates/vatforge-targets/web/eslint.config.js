import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['types/', 'src/decoder.js'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'always', { null: 'ignore' }], 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['src/**', 'test/**'], languageOptions: { globals: globals.browser } },
  { files: ['examples/**/*.jsx'], languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } } },
  { files: ['scripts/**', 'test/**'], languageOptions: { globals: globals.node } },
];
