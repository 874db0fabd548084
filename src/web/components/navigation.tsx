import { getPlaylistUrl } from '../api.js';
import { buildHref } from '../router.js';
import { CopySignedLinkButton } from './copy-link-button.js';
import { Icon } from './icon.js';

/** Links to the ancestor directories of `path`. */
export function Breadcrumbs({ path }: { path: string }) {
  const names = path.split('/').slice(0, -1);
  return (
    <nav class="breadcrumbs" aria-label="Folders above">
      <a href={buildHref('folder')}>All folders</a>
      {names.map((name, depth) => (
        <a key={depth} href={buildHref('folder', { path: names.slice(0, depth + 1).join('/') })}>
          {name}
        </a>
      ))}
    </nav>
  );
}

export function PlaylistActions({ path }: { path: string }) {
  return (
    <>
      <a class="button" href={getPlaylistUrl(path)} download>
        <Icon name="playlist" />
        Playlist
      </a>
      <CopySignedLinkButton label="Copy playlist link" path={path} />
    </>
  );
}
