const { configs } = require('@eslint/js');

module.exports = [
  configs.recommended,
  { languageOptions: { globals: { process: 'readonly', structuredClone: 'readonly', TextDecoder: 'readonly', TextEncoder: 'readonly' } } },
];
