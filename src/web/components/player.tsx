import { useState } from 'preact/hooks';
import type { FileDetail } from '../../contracts/http-responses.js';
import { getLanguageName, joinParts } from '../format.js';
import { Artwork } from './artwork.js';
import { ErrorMessage } from './common.js';

const FORMAT_ERROR = 'this browser cannot play this format; copy the link into VLC, mpv or another player';

/** A media element does not expose the HTTP error, so this requests one byte to get it. */
async function fetchErrorMessage(url: string): Promise<string> {
  const response = await fetch(url, { headers: { range: 'bytes=0-0' } }).catch(() => undefined);
  if (!response) return 'midfs does not answer';
  return response.ok ? FORMAT_ERROR : (await response.json()).error;
}

export function Player({ file }: { file: FileDetail }) {
  const { type, url, name, picture, subtitles } = file;
  const [errorMessage, setErrorMessage] = useState<string>();
  const handleError = async ({ target }: Event) => {
    if (target instanceof HTMLMediaElement) setErrorMessage(await fetchErrorMessage(url));
  };
  const tracks = subtitles.filter(({ vttUrl }) => vttUrl);
  const browserLanguage = navigator.language.split('-')[0];
  const preferredTrack = tracks.find(
    ({ language, flags }) => language?.split('-')[0] === browserLanguage && flags.length === 0,
  );
  if (type === 'artwork') return <img class="media" src={url} alt={name} />;
  return (
    <>
      {type === 'video' && (
        // biome-ignore lint/a11y/useMediaCaption: the tracks are whatever subtitles the file has
        <video
          class="media"
          controls
          playsInline
          preload="metadata"
          src={url}
          poster={file.id ? `/thumbnails/${file.id}` : undefined}
          onError={handleError}
        >
          {tracks.map((track) => (
            <track
              key={track.name}
              kind="subtitles"
              src={track.vttUrl ?? undefined}
              srclang={track.language ?? undefined}
              label={joinParts(getLanguageName(track.language), ...track.flags)}
              default={track === (preferredTrack ?? tracks[0])}
            />
          ))}
        </video>
      )}
      {type === 'audio' && (
        <div class="audio-player">
          <Artwork picture={picture} title={name} icon="audio" shape="square" />
          {/* biome-ignore lint/a11y/useMediaCaption: music has none */}
          <audio controls preload="metadata" src={url} onError={handleError} />
        </div>
      )}
      <ErrorMessage text={errorMessage} />
    </>
  );
}
