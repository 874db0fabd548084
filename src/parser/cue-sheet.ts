import { decodeBuffer } from 'encoding-sniffer';
import type { CueSheet } from '../model/cue-sheet.js';
import { parseAudioTags } from './audio-tags.js';

/** A sheet of 99 tracks has about 20 KiB. */
export const MAX_CUE_SHEET_BYTES = 256 * 1024;
const MAX_LINE_LENGTH = 1024;
const MAX_FILE_COUNT = 999;

const COMMAND = /^(?:REM\s+)?(FILE|TITLE|PERFORMER|DATE|DISCNUMBER|TOTALDISCS)\s+(.+)$/i;
const DISC_SUFFIX = /[ ,:([-]+(?:cd|dis[ck]) ?(\d{1,2})[)\]]?$/i;

/** Returns undefined if the sheet names no audio file. */
export function parseCueSheet(bytes: Buffer): CueSheet | undefined {
  const fileNames = new Set<string>();
  const header = new Map<string, string>();
  let isInHeader = true;
  // Rippers write the system's code page, and a wrong guess would put garbled text in paths.
  const text = decodeBuffer(bytes, { defaultEncoding: 'utf-8' });
  for (const rawLine of text.split(/[\r\n]+/)) {
    const line = rawLine.slice(0, MAX_LINE_LENGTH).trim();
    isInHeader &&= !/^TRACK\s/i.test(line);
    const [, command = '', value = ''] = COMMAND.exec(line) ?? [];
    if (command.toUpperCase() === 'FILE') {
      if (/\s(?:BINARY|MOTOROLA)$/i.test(value) || fileNames.size === MAX_FILE_COUNT) return undefined;
      const path = /^"(.*)"/.exec(value)?.[1] ?? value.replace(/\s\w+$/, '').trim();
      fileNames.add(path.split(/[/\\]/).at(-1) ?? '');
    } else if (isInHeader && !value.includes('\uFFFD'))
      header.set(command.toUpperCase(), value.replace(/^"(.*)"$/, '$1'));
  }
  return fileNames.size > 0 ? { fileNames: [...fileNames], album: parseAlbum(header) } : undefined;
}

function parseAlbum(header: Map<string, string>): CueSheet['album'] {
  const title = header.get('TITLE');
  const disc = DISC_SUFFIX.exec(title ?? '')?.[1];
  const {
    artist,
    album,
    year,
    disc: discNumber,
  } = parseAudioTags({
    albumArtist: header.get('PERFORMER'),
    album: title?.replace(DISC_SUFFIX, ''),
    date: header.get('DATE'),
    discNumber: Number(header.get('DISCNUMBER')),
    discTotal: Number(header.get('TOTALDISCS')),
  } as Parameters<typeof parseAudioTags>[0]);
  return { artist, album, year, disc: disc ? Number(disc) : discNumber };
}
