import { type ParseResult, refineKind } from '../../parser/index.js';
import { matchCompetition } from '../../parser/kinds/event-name.js';
import { MIN_YEAR_SEASON } from '../../parser/kinds/names.js';
import { SESSION } from '../../parser/kinds/sport-keywords.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import type { DirectoryRule } from './directory.js';
import { memoizeSummary } from './siblings.js';

const getEpisodeKey = ({ title, season, episodes }: ParseResult) => `${title}|${season}|${episodes}`;
const findSession = (name: string) => SESSION.exec(name.replace(/[._]/g, ' '))?.[0].toLowerCase();

const listSessionsByEpisode = memoizeSummary((siblings) => {
  const sessions = new Map<string, Set<string | undefined>>();
  for (const { name, parsedName } of siblings)
    sessions.getOrInsert(getEpisodeKey(parsedName), new Set()).add(findSession(name));
  return sessions;
});

/** In `2024x08 Qualifying` beside `2024x08 Race`, the number is a round, so they are not versions of an episode. */
export const applySportSessionRule: DirectoryRule = ({ copy, parsedName }, directory) => {
  if (!parsedName.episodes || (parsedName.season ?? 0) < MIN_YEAR_SEASON) return undefined;
  const name = decodePath(getBaseName(copy.name));
  if (!matchCompetition(name)) return undefined;
  const sessions = listSessionsByEpisode(directory.listSiblings()).get(getEpisodeKey(parsedName));
  return (sessions?.size ?? 0) > 1 ? refineKind(parsedName, name, 'sport') : undefined;
};
