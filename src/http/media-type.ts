import { lookup } from 'mime-types';
import { getExtension } from '../parser/file-type.js';

/** Extensions that `mime-types` does not know, or maps to a different format. */
const MEDIA_TYPE_OVERRIDES = new Map(
  Object.entries({
    ac3: 'audio/ac3',
    ape: 'audio/x-ape',
    ass: 'text/x-ssa',
    divx: 'video/x-msvideo',
    dsf: 'audio/x-dsf',
    flac: 'audio/flac',
    idx: 'text/plain',
    lrc: 'text/plain',
    m4v: 'video/mp4',
    mpc: 'audio/x-musepack',
    nfo: 'text/plain',
    ogm: 'video/ogg',
    sami: 'application/x-sami',
    smi: 'application/x-sami',
    ssa: 'text/x-ssa',
    tbn: 'image/jpeg',
    wv: 'audio/x-wavpack',
    xvid: 'video/x-msvideo',
  }),
);

/** A disc directory can contain any file, and none may be served as same-origin HTML or script. */
const SAFE_TYPE_PATTERN =
  /^(?:video\/|audio\/|image\/(?!svg)|text\/vtt$|application\/(?:x-subrip|x-iso9660-image|mxf|vnd\.rn-realmedia))/;

export function getMediaType(name: string): string {
  const extension = getExtension(name);
  const registeredType = lookup(extension) || '';
  return (
    MEDIA_TYPE_OVERRIDES.get(extension) ??
    (SAFE_TYPE_PATTERN.test(registeredType) ? registeredType : 'application/octet-stream')
  );
}
