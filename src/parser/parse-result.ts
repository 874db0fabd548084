import type { ParsedProperties } from '../contracts/properties.js';

/** The result of parsing a path. */
export interface ParseResult extends ParsedProperties {
  /** A year after the episode number. It may be the episode's air year, so it is not used in paths. */
  episodeYear?: number;
  /** The file is software, or belongs to a game or a course, so neither its siblings nor its tags classify it. */
  isNotMedia?: true;
}
