import { useState } from 'preact/hooks';
import type { Thumbnail } from '../../contracts/http-responses.js';
import { Icon, type IconName } from './icon.js';

export type ArtworkShape = 'portrait' | 'square' | 'landscape';

const hashToHue = (text: string) =>
  [...text].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0);

/** An image over a placeholder colour derived from `title`, visible while loading or without an image. */
export function Artwork(props: {
  picture: Thumbnail | null;
  title: string;
  icon: IconName;
  shape: ArtworkShape;
}) {
  const { picture, title, icon, shape } = props;
  const [failedUrl, setFailedUrl] = useState<string>();
  return (
    <span class={`artwork ${shape}`} style={{ '--hue': hashToHue(title) }}>
      <Icon name={icon} />
      {picture && failedUrl !== picture.url && (
        <img src={picture.url} alt="" loading="lazy" onError={() => setFailedUrl(picture.url)} />
      )}
    </span>
  );
}
