import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['end2end/test-results', 'end2end/playwright-report']),
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] } },
  // JavaScript has its types in JSDoc comments.
  { files: ['**/*.js', '**/*.mjs'], rules: { '@typescript-eslint/explicit-function-return-type': 'off' } },
);
