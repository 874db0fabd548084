import type { Copy } from '../../model/copy.js';
import type { CueSheet } from '../../model/cue-sheet.js';
import { getStem, getStemKey } from '../../parser/file-type.js';
import { getNameKey } from '../../parser/keys.js';
import { decodePath } from '../../util/byte-path.js';
import type { Sql } from '../sql.js';

/** In a directory with more sheets than this, a sheet must have the stem of its audio file. */
const MAX_COMPARED_SHEETS = 32;

const selectSheets = (index: string) => `SELECT stem, embeddedMetadata
  FROM copies INDEXED BY ${index} CROSS JOIN contents ON contents.id = contentId
  WHERE directoryId = ? AND type = 'cue' AND embeddedMetadata IS NOT NULL AND NOT missing`;
const IN_DIRECTORY = `${selectSheets('cueSheets')} LIMIT ${MAX_COMPARED_SHEETS}`;
const BY_STEM = `${selectSheets('copiesByStem')} AND stem IN (?, ?)`;

type SheetRow = { stem: string; embeddedMetadata: string };

/** The sheet of an album image: one audio file that holds all tracks. */
export interface ImageSheet extends Pick<CueSheet, 'album'> {
  /** The name that the audio file needs, for the sheet to refer to it. */
  fileName: string;
}

const maskNonAscii = (text: string) => text.replace(/[^ -~]+/g, '?').toLowerCase();

export class CueSheetQueries {
  constructor(private readonly sql: Sql) {}

  /** Returns the sheet that names only `copy`, or else the one that has its stem. */
  findImageSheet(copy: Pick<Copy, 'directoryId' | 'name' | 'stem' | 'type'>): ImageSheet | undefined {
    if (copy.type !== 'audio') return undefined;
    const rows = this.sql.listRows<SheetRow>(IN_DIRECTORY, copy.directoryId);
    if (rows.length === 0) return undefined;
    const name = decodePath(copy.name);
    const stems = [copy.stem, getNameKey(name)];
    if (rows.length === MAX_COMPARED_SHEETS)
      rows.unshift(...this.sql.listRows<SheetRow>(BY_STEM, copy.directoryId, ...stems));
    const sheets = rows.flatMap(({ stem, embeddedMetadata }) => {
      const { fileNames, album }: CueSheet = JSON.parse(embeddedMetadata);
      const [fileName] = fileNames;
      return fileName && fileNames.length === 1 ? [{ stem, fileName, album }] : [];
    });
    const sheet =
      sheets.find(({ fileName }) => getStemKey(fileName) === copy.stem) ??
      sheets.find(({ stem }) => stems.includes(stem)) ??
      sheets.find(
        ({ fileName }) =>
          fileName.includes('\uFFFD') && maskNonAscii(getStem(fileName)) === maskNonAscii(getStem(name)),
      );
    if (!sheet) return undefined;
    const { fileName, album } = sheet;
    return { album, fileName: fileName.includes('\uFFFD') ? name : fileName };
  }
}
