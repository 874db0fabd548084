export { getNameKey, getTitleKey } from '../parser/keys.js';
export { createLayout, type Layout } from './layout.js';
export { listCandidatePaths, listUnclassifiedPaths, type PlacementInput } from './paths.js';
export { sanitizeName } from './safe-name.js';
export { listSidecarPaths, type SidecarOwner } from './sidecar-paths.js';
