/** Percent-encodes each segment of a relative path. WebDAV clients compare the result as a string. */
export const encodePath = (path: string) => path.split('/').map(encodeURIComponent).join('/');
