#!/usr/bin/env -S PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin node
// mount(8) removes PATH, and the default of `env` lacks /usr/local/bin.
process.argv.splice(2, 0, 'mount.midfs');
require('./midfs.js');
