// Old syntax only, since every version of Node must be able to parse this file.
const MIN_NODE_MAJOR = 26;

if (Number.parseInt(process.versions.node, 10) < MIN_NODE_MAJOR) {
  console.error(
    `midfs: Node.js ${MIN_NODE_MAJOR} or later is required, but ${process.execPath} is ${process.versions.node}; upgrade it from https://nodejs.org`,
  );
  process.exit(1);
}
