root: true
extends: eslint:recommended
env: {es2017: true}
parserOptions: {ecmaVersion: 2020}
rules:
  eqeqeq: error
  indent: [error, tab, {ignoredNodes: [ConditionalExpression]}]
  no-var: error
  prefer-const: error
  quotes: [error, double]
  semi: error
overrides:
  - files: scripts/*.js
    env: {node: true}
  - files: view/report/*.js
    env: {browser: true}
    rules:
      # The files are joined into one script, and tsc checks the names across them.
      no-undef: "off"
      no-unused-vars: [error, {vars: local}]
      # A name from a file must stay text.
      no-eval: error
      no-restricted-properties:
        - error
        - property: innerHTML
        - property: outerHTML
        - property: insertAdjacentHTML
        - {object: document, property: write}
