// A full-hash CID serves only verified bytes, and a path may not. The kernel shares its page cache between all
// handles of a node, so a file has a second node for its full-hash CIDs, with the same inode number.

const VERIFIED_NODE_OFFSET = 2 ** 51;

export const getNodeId = (node: { inode: number; requiresVerifiedCopy?: boolean }) =>
  node.requiresVerifiedCopy ? node.inode + VERIFIED_NODE_OFFSET : node.inode;

/** Higher ids are those of synthetic nodes. */
export const isVerifiedNodeId = (nodeId: number) =>
  nodeId >= VERIFIED_NODE_OFFSET && nodeId < 2 * VERIFIED_NODE_OFFSET;

export const getNodeInode = (nodeId: number) =>
  isVerifiedNodeId(nodeId) ? nodeId - VERIFIED_NODE_OFFSET : nodeId;
