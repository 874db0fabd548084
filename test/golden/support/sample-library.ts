import type { SourceTree } from '../../support/source-tree.ts';

const MIB = 2 ** 20;

/** Returns half a second of silence as a WAV file with RIFF INFO `tags`, in base64. */
function encodeTaggedWav(tags: Record<string, string>): string {
  const encodeChunk = (id: string, ...parts: Buffer[]) => {
    const body = Buffer.concat(parts);
    const size = Buffer.alloc(4);
    size.writeUInt32LE(body.length);
    return Buffer.concat([Buffer.from(id), size, body, Buffer.alloc(body.length % 2)]);
  };
  const tagChunks = Object.entries(tags).map(([id, value]) => encodeChunk(id, Buffer.from(`${value}\0`)));
  return encodeChunk(
    'RIFF',
    Buffer.from('WAVE'),
    // PCM, 1 channel, 1000 Hz, 8 bits.
    encodeChunk('fmt ', Buffer.from('01000100e8030000e803000001000800', 'hex')),
    encodeChunk('LIST', Buffer.from('INFO'), ...tagChunks),
    encodeChunk('data', Buffer.alloc(500, 0x80)),
  ).toString('base64');
}

/** Two sources, `downloads` and `archive`, with every kind of file that midfs distinguishes. */
export const SAMPLE_LIBRARY: SourceTree = {
  // Versions, a duplicate, a hard link, an extra, a sample and the sidecars of a movie.
  'downloads/Heat.1995.1080p/Heat.1995.1080p.mkv': { seed: 'heat' },
  'downloads/Heat.1995.1080p/Heat.1995.1080p.eng.srt': {
    text: '1\n00:00:01,000 --> 00:00:02,500\n<i>Hello</i>\n',
  },
  'downloads/Heat.1995.1080p/Heat.1995.1080p.fre.forced.srt': {},
  'downloads/Heat.1995.1080p/Heat.1995.1080p.idx': {},
  'downloads/Heat.1995.1080p/Heat.1995.1080p.sub': {},
  'downloads/Heat.1995.1080p/movie.nfo': {
    text: '<movie><title>Heat</title><year>1995</year><uniqueid type="imdb">tt0113277</uniqueid></movie>',
  },
  'downloads/Heat.1995.1080p/poster.jpg': {},
  'downloads/Heat.1995.1080p/fanart.jpg': {},
  'downloads/Heat.1995.1080p/Featurettes/Making.mkv': {},
  'downloads/Heat.1995.1080p/Sample/heat.1995.sample.mkv': {},
  'downloads/Heat.1995.2160p.mkv': {},
  'downloads/Seeding/Heat.1995.1080p.mkv': { hardLinkTo: 'downloads/Heat.1995.1080p/Heat.1995.1080p.mkv' },
  'archive/Heat (1995).mkv': { seed: 'heat' },

  'downloads/Amélie.2001.Extended.CD1.avi': {},
  'downloads/Amélie.2001.Extended.CD2.avi': {},
  'downloads/Brazil (1985)/VIDEO_TS/VIDEO_TS.IFO': {},
  'downloads/Brazil (1985)/VIDEO_TS/VTS_01_1.VOB': {},

  // A midhash collision: the files differ only outside the middle MiB.
  'downloads/Alien.1979.mkv': { seed: 'collision', size: 2 * MIB },
  'downloads/Aliens.1986.mkv': { seed: 'collision', size: 2 * MIB, invertedOffset: 0 },

  // Sidecars of an episode, a season and a series.
  'downloads/The Wire (2002)/tvshow.nfo': {
    text: '<tvshow><title>The Wire</title><year>2002</year><uniqueid type="tvdb">79126</uniqueid></tvshow>',
  },
  'downloads/The Wire (2002)/poster.jpg': {},
  'downloads/The Wire (2002)/season02-poster.jpg': {},
  'downloads/The Wire (2002)/Season 1/folder.jpg': {},
  'downloads/The Wire (2002)/Season 1/season.nfo': {
    text: '<season><seasonnumber>1</seasonnumber></season>',
  },
  'downloads/The Wire (2002)/Season 1/The.Wire.S01E01.mkv': {},
  'downloads/The Wire (2002)/Season 1/The.Wire.S01E01.en.hi.srt': {},
  'downloads/The Wire (2002)/Season 1/The.Wire.S01E01-thumb.jpg': {},
  'downloads/The Wire (2002)/Season 1/The.Wire.S01E01.nfo': {
    text: '<episodedetails><season>1</season><episode>1</episode></episodedetails>',
  },
  'downloads/The Wire (2002)/Season 2/The.Wire.S02E01E02E03.mkv': {},
  'downloads/The.Daily.Show.2020.03.04.720p.mkv': {},

  'archive/The Pilots/Night Ferry (2001)/03 - Harbour.flac': {},
  'archive/The Pilots/Night Ferry (2001)/03 - Harbour.lrc': { text: '[00:01.00]Harbour\n' },
  'archive/The Pilots/Night Ferry (2001)/folder.jpg': {},
  'archive/The Pilots/Night Ferry (2001)/album.nfo': { text: '<album><title>Night Ferry</title></album>' },
  'archive/tagged.wav': {
    base64: encodeTaggedWav({ IART: 'Mira', IPRD: 'Tides', INAM: 'Ebb', ITRK: '1', ICRD: '2010' }),
  },

  'downloads/a8f3.mkv': {},
  'downloads/clip.mp4': {},
  'downloads/Dune.2021.mkv': {},
  'downloads/Dune.2021.mkv.aria2': { text: 'download marker' },
  'downloads/notes.txt': { text: 'not media' },
};

/** A hook whose command, and so the key of its cursor, is the same in every directory. */
export const HOOK_CONFIG = `[[hooks]]
command = ["sh", "-c", 'cat >> "$XDG_STATE_HOME/hook-input.jsonl"; echo "$MIDFS_MOUNT" > "$XDG_STATE_HOME/hook-mount"']
debounce = 0
`;
