import { getTitleKey } from '../keys.js';
import type { ParseResult } from '../parse-result.js';
import { normalizePhrase } from '../video/tokens.js';
import { type EventName, matchCompetition, parseEventName } from './event-name.js';
import type { Location } from './location.js';
import { isSeriesEpisode, type KindInput, trimSeparators } from './names.js';
import {
  COMPETITION_WORD,
  EVENT_WORD,
  FIGHT_PROMOTIONS,
  MATCHUP,
  SESSION,
  SPORT_NAMES,
  TITLE_WORD_COMPETITIONS,
  WEEKLY_SHOW,
  WRESTLING_PROMOTIONS,
} from './sport-keywords.js';
import { extractVideoId } from './web-video.js';

const YEAR_EPISODE = /(?:s(?:19|20)\d\d ?e|(?:19|20)\d\dx)\d/i;
/** Selects the few names without a known competition that need a full parse. */
const CANDIDATE_WORD = /[ ._](?:vs?|@|olympics)[ ._]/i;
/** A scene abbreviation or an obfuscated name, which adds nothing to its release directory. */
const OPAQUE_NAME = /^[a-z\d]+-\S+$|^(?=.*\d.*[a-z])[a-zA-Z\d]{8,}$/;
const EVENTS_DIRECTORY = /^(?:games|matches|races|events|fights)$/i;
const MAX_DIRECTORY_COUNT = 4;

const competitionLocations = new WeakMap<Location, boolean>();

const hasCompetitionDirectory = (location: Location) =>
  competitionLocations.getOrInsertComputed(location, ({ directories }) => directories.some(matchCompetition));

export function parseSportEvent(input: KindInput): ParseResult | undefined {
  if (!isCandidate(input)) return undefined;
  const { stem, location } = input;
  const isExpected = location.category === 'sport';
  const directories = location.directories.slice(-MAX_DIRECTORY_COUNT);
  const sportNames = directories.filter((name) => SPORT_NAMES.has(normalizePhrase(name)));
  const parents = directories
    .filter((name) => !sportNames.includes(name) && !EVENTS_DIRECTORY.test(name))
    .map(parseEventName);
  const release = parents.at(-1);
  const usesRelease =
    release?.resolution && OPAQUE_NAME.test(stem) && !namesEvent(stem.replace(/[._-]/g, ' '));
  const file = (usesRelease && parents.pop()) || parseEventName(extractVideoId(stem, false).text);

  const known = [file, ...parents.toReversed()].find(({ competition }) => competition);
  // In a sport library, the outermost directory is the competition, however it is spelled.
  const owner = (isExpected && parents.find(getLabel)) || known;
  const competition = owner ? getLabel(owner) : inferCompetition(input, file, sportNames[0]);
  const names = [...(owner && owner !== file ? parents.slice(parents.indexOf(owner)) : []), file];
  const event = joinEvents(names, competition);
  const date = names.findLast((name) => name.date)?.date;
  const year = [...parents, file].findLast((name) => name.year)?.year;
  if (!file.competition && !(isExpected && known) && isMovie(input, file)) return undefined;
  if (!isExpected && !(competition && isEvent(competition, { ...file, event, date, year }))) return undefined;

  const isBranded =
    competition && (FIGHT_PROMOTIONS.has(competition) || WRESTLING_PROMOTIONS.has(competition));
  return {
    kind: 'sport',
    competition,
    title: (isBranded ? `${competition} ${event}`.trim() : event) || `${year ?? stem}`,
    year,
    date,
    resolution: file.resolution,
    certainty: competition ? 'confident' : 'guess',
  };
}

function isCandidate(input: KindInput): boolean {
  const { stem, location, fallback } = input;
  const { category } = location;
  if (fallback.ids || category === 'movies' || category === 'home' || category === 'web-videos') return false;
  if (category === 'sport') return !isSeriesEpisode(input);
  const hasSportWords =
    matchCompetition(stem) || CANDIDATE_WORD.test(stem) || hasCompetitionDirectory(location);
  // Sonarr numbers events as the episodes of a series, which media servers can look up.
  return Boolean(hasSportWords) && !isSeriesEpisode(input) && !YEAR_EPISODE.test(stem);
}

/** Returns the competition that a name is about. */
const getLabel = ({ competition, prefix, event, year }: EventName) =>
  competition ?? (year === undefined ? event : prefix);

/** Finds a competition that is not in `COMPETITIONS`, and has no directory. */
function inferCompetition({ location, fallback }: KindInput, name: EventName, sportName?: string) {
  const { prefix, event, date } = name;
  if (location.category === 'sport')
    return sportName ?? (prefix && !MATCHUP.test(prefix) ? prefix : undefined);
  // The title of an episode or a sequel may name two opponents too.
  if (!prefix || fallback.episodes) return undefined;
  if (/^olympics\b/i.test(event)) return 'Olympics';
  const isCompetition =
    COMPETITION_WORD.test(prefix) || (date ? /^[A-Z]{3,5}$/.test(prefix) : EVENT_WORD.test(event));
  return isCompetition && MATCHUP.test(event) ? prefix : undefined;
}

/** Joins the text of the directories and the file, without the competition and without repetition. */
function joinEvents(names: EventName[], competition = ''): string {
  const competitionKey = getTitleKey(competition);
  const texts = names
    .flatMap(({ prefix, event }) => [
      prefix,
      names.length > 1 ? event.replace(/^0\d (?:- )?(?=\p{L})/u, '') : event,
    ])
    .map((text) =>
      text.toLowerCase().startsWith(`${competition.toLowerCase()} `)
        ? trimSeparators(text.slice(competition.length))
        : text,
    )
    .filter((text) => text && getTitleKey(text) !== competitionKey);
  const isRepeated = (text: string, index: number) =>
    texts.slice(index + 1).some((later) => getTitleKey(later).includes(getTitleKey(text)));
  return texts.filter((text, index) => !isRepeated(text, index)).join(' ');
}

/** A competition's name alone is not enough, because movies and series are named after competitions. */
function isEvent(competition: string, { event, date, year, hasTextAfterYear }: EventName): boolean {
  if (WRESTLING_PROMOTIONS.has(competition))
    return !WEEKLY_SHOW.test(event) && (year !== undefined || /^wrestlemania/i.test(event));
  if (MATCHUP.test(event)) return true;
  if (WEEKLY_SHOW.test(event)) return false;
  if (FIGHT_PROMOTIONS.has(competition)) return /^(?:\d{1,3}|fight night|on \w+)\b/i.test(event);
  if (event && date) return true;
  if (TITLE_WORD_COMPETITIONS.has(competition))
    return (year !== undefined && namesEvent(event)) || /grand prix/i.test(event);
  return namesEvent(event) || hasTextAfterYear;
}

const namesEvent = (text: string) => [MATCHUP, SESSION, EVENT_WORD].some((pattern) => pattern.test(text));

/** True for a movie or a documentary: `Title (1976)`, or a disc release, that names no event. */
function isMovie({ stem, fallback }: KindInput, { prefix, event }: EventName): boolean {
  const text = `${prefix} ${event}`;
  const isTitled = fallback.kind === 'movie' && fallback.certainty === 'confident';
  return (
    isTitled &&
    !namesEvent(text) &&
    !COMPETITION_WORD.test(text) &&
    /\(\d{4}\)$|blu-?ray|bdrip|dvdrip/i.test(stem)
  );
}
