/** The extended attributes of a file in the mount. Each key follows the prefix `user.midfs.`. */
export interface FileXattrs {
  id?: string;
  /** Hex. Present once the serving copy has been fully hashed. */
  sha256?: string;
}
