import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['types/', 'src/decoder.js'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'always', { null: 'ignore' }], 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['src/**', 'test/**'], languageOptions: { globals: globals.browser } },
  { files: ['scripts/**', 'test/**'], languageOptions: { globals: globals.node } },
];
