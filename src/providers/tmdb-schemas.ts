import * as z from 'zod';
import {
  createOptionalList,
  createOptionalObject,
  optionalCount,
  optionalDate,
  optionalId,
  optionalImdbId,
  optionalMinutes,
  optionalName,
  optionalPlot,
  optionalUrl,
  requiredId,
} from './reply-values.js';

// The replies of TMDB's API, version 3. Movies and series have different names for equivalent fields.

const imagePath = optionalName.transform((path) => (path && /^\/[\w.-]+$/.test(path) ? path : undefined));
const titles = createOptionalList(z.object({ title: optionalName }));

const summarySchema = z.object({
  id: requiredId,
  title: optionalName,
  name: optionalName,
  original_title: optionalName,
  original_name: optionalName,
  release_date: optionalDate,
  first_air_date: optionalDate,
  origin_country: createOptionalList(optionalName),
  overview: optionalPlot,
});
export type TmdbSummary = z.infer<typeof summarySchema>;

export const searchSchema = z.object({ results: z.array(summarySchema), total_pages: optionalCount });

export const findSchema = z.object({
  movie_results: createOptionalList(summarySchema),
  tv_results: createOptionalList(summarySchema),
});

export const detailsSchema = summarySchema
  .extend({
    runtime: optionalMinutes,
    imdb_id: optionalImdbId,
    genres: createOptionalList(z.object({ name: optionalName })),
    belongs_to_collection: createOptionalObject({ name: optionalName }),
    poster_path: imagePath,
    backdrop_path: imagePath,
    seasons: createOptionalList(z.object({ season_number: optionalCount })),
    external_ids: createOptionalObject({ imdb_id: optionalImdbId, tvdb_id: optionalId }),
    alternative_titles: createOptionalObject({ titles, results: titles }),
    translations: createOptionalObject({
      translations: createOptionalList(
        z.object({
          iso_639_1: optionalName,
          data: z.object({ title: optionalName, name: optionalName, overview: optionalPlot }),
        }),
      ),
    }),
    release_dates: createOptionalObject({
      results: createOptionalList(
        z.object({
          iso_3166_1: optionalName,
          release_dates: createOptionalList(z.object({ certification: optionalName, type: optionalCount })),
        }),
      ),
    }),
    content_ratings: createOptionalObject({
      results: createOptionalList(z.object({ iso_3166_1: optionalName, rating: optionalName })),
    }),
    episode_groups: createOptionalObject({
      results: createOptionalList(z.object({ id: z.string().regex(/^[\w-]+$/), type: optionalCount })),
    }),
  })
  .refine(({ title, name }) => title ?? name);
export type TmdbDetails = z.infer<typeof detailsSchema>;

export const seasonSchema = z.object({
  episodes: z.array(
    z.object({
      id: requiredId,
      episode_number: optionalCount,
      name: optionalName,
      air_date: optionalDate,
      runtime: optionalMinutes,
      overview: optionalPlot,
    }),
  ),
});

/** A series with seasons appended under keys such as `season/1`. */
export const appendedSeasonsSchema = z.record(z.string(), seasonSchema.optional().catch(undefined));

const order = z.number().catch(0);
export const episodeGroupSchema = z.object({
  groups: z.array(
    z.object({ order, episodes: z.array(z.object({ id: requiredId, order, season_number: optionalCount })) }),
  ),
});

export const configurationSchema = z.object({
  images: createOptionalObject({ secure_base_url: optionalUrl }),
});
