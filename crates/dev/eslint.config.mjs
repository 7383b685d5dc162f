export { default } from '../vatforge-targets/web/eslint.config.js';
