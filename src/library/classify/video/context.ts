import { getExtension, getStem } from '../../../parser/file-type.js';
import { type ParseResult, parseVideoPath } from '../../../parser/index.js';
import { type DirectoryContext, getDirectoryContext } from '../../../parser/video/directories.js';
import { addFormatFlags, type VideoFile } from '../../../parser/video/home-video.js';
import { parseName } from '../../../parser/video/name.js';
import { selectDirectories } from '../../../parser/video/source-name.js';
import { decodePath, getBaseName } from '../../../util/byte-path.js';
import type { DirectoryEvidence, FileEvidence } from '../evidence.js';
import { memoizeSummary, type Sibling } from '../siblings.js';

/** Returns a better result than `video.parsedName`, or undefined if the siblings suggest none. */
export type VideoRule = (video: VideoContext) => ParseResult | undefined;

const selectVideos = memoizeSummary((siblings) =>
  siblings.filter(({ type, parsedName }) => type === 'video' && !parsedName.sample),
);

/** One video in its directory. The getters parse or query, so a rule tests the fields first. */
export class VideoContext {
  readonly parsedName: ParseResult;
  readonly stem: string;
  readonly extension: string;
  readonly size: number;

  constructor(
    { copy, parsedName }: FileEvidence,
    readonly directory: DirectoryEvidence,
  ) {
    const name = decodePath(getBaseName(copy.name)).normalize('NFC');
    this.parsedName = parsedName;
    this.stem = getStem(name);
    this.extension = getExtension(name);
    this.size = copy.size;
  }

  /** The videos in the directory, without samples. */
  get siblings(): Sibling[] {
    return selectVideos(this.directory.listSiblings());
  }

  get parents(): DirectoryContext {
    const { directoryNames, hint } = this.directory;
    return getDirectoryContext(selectDirectories(directoryNames, hint), hint);
  }

  /** Parses a part of the name without its directories. All unmarked numbers stay in the title. */
  parseText(text: string): VideoFile {
    return addFormatFlags(parseName(text, { isDirectory: true }), this.extension);
  }

  /** Parses the path as if the file were named `stem`. */
  parseRenamed(stem: string): ParseResult {
    const { directoryNames, hint } = this.directory;
    const names = [...selectDirectories(directoryNames, hint), `${stem}.${this.extension}`];
    return parseVideoPath(names.join('/'), hint);
  }
}
