#!/usr/bin/env node
require('./check-node-version.js');
// CommonJS, since `import` would first spend 90 ms searching the bundle for exports.
require('../build/cli/main.js');
