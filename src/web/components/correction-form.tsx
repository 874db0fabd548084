import { useState } from 'preact/hooks';
import type { FileDetail, SetCorrectionsResponse } from '../../contracts/http-responses.js';
import type { MediaKind, Properties } from '../../contracts/properties.js';
import { getErrorMessage } from '../../util/errors.js';
import { callApi } from '../api.js';
import { formatEpisodeRange } from '../format.js';
import { ErrorMessage } from './common.js';

type FormValues = Record<string, string>;
type FormField = [key: string, label: string, example?: string];

const KIND_OPTIONS = {
  movie: 'Film',
  episode: 'Episode',
  track: 'Track',
  audiobook: 'Audiobook',
  'music-video': 'Music video',
  'web-video': 'Web video',
  sport: 'Sport',
  unsorted: 'Unsorted',
};
const YEAR_FIELD: FormField = ['year', 'Year'];
const TITLE_FIELD: FormField = ['title', 'Title'];
const DATE_FIELD: FormField = ['date', 'Date', 'YYYY-MM-DD'];
const IMDB_FIELD: FormField = ['imdb', 'IMDb id', 'tt0123456'];

const FIELDS_BY_KIND: Record<MediaKind | 'unsorted', FormField[]> = {
  movie: [TITLE_FIELD, YEAR_FIELD, ['edition', 'Edition'], ['part', 'Part'], IMDB_FIELD],
  episode: [
    ['title', 'Show'],
    YEAR_FIELD,
    ['season', 'Season'],
    ['episode', 'Episode', '3, or 3-4'],
    ['date', 'Or date', 'YYYY-MM-DD'],
    IMDB_FIELD,
  ],
  track: [
    TITLE_FIELD,
    ['artist', 'Artist'],
    ['album', 'Album'],
    YEAR_FIELD,
    ['disc', 'Disc'],
    ['track', 'Track'],
  ],
  audiobook: [
    TITLE_FIELD,
    ['author', 'Author'],
    YEAR_FIELD,
    ['disc', 'Disc'],
    ['track', 'Track'],
    ['chapter', 'Chapter'],
  ],
  'music-video': [TITLE_FIELD, ['artist', 'Artist'], YEAR_FIELD],
  'web-video': [TITLE_FIELD, ['channel', 'Channel'], DATE_FIELD],
  sport: [['title', 'Event'], ['competition', 'Competition'], YEAR_FIELD, DATE_FIELD],
  unsorted: [],
};

function toFormValues({ episodes, ids, ...others }: Properties): FormValues {
  const values = { ...others, episode: episodes && formatEpisodeRange(episodes), imdb: ids?.imdb };
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, String(value ?? '')]));
}

/** Calls `onMoved` with the file's new path after a correction is saved or undone. */
export function CorrectionForm({ file, onMoved }: { file: FileDetail; onMoved(path: string): void }) {
  const { path, properties, guess, info } = file;
  const initialValues = toFormValues(properties ?? guess ?? { kind: 'movie' });
  const [values, setValues] = useState(initialValues);
  const [errorMessage, setErrorMessage] = useState<string>();
  const [isSubmitting, setSubmitting] = useState(false);
  const kind = values.kind as keyof typeof KIND_OPTIONS;

  const submitRequest = async (request: Promise<SetCorrectionsResponse>) => {
    setSubmitting(true);
    try {
      onMoved((await request).moves.find(({ from }) => from === path)?.to ?? path);
    } catch (error) {
      setErrorMessage(getErrorMessage(error));
    }
    setSubmitting(false);
  };
  const handleSubmit = (event: Event) => {
    event.preventDefault();
    // Unchanged fields are not stored in the correction, unless they were guessed or the kind changed.
    const shouldSubmit = (key: string) =>
      properties?.kind !== kind || (values[key] ?? '') !== (initialValues[key] ?? '');
    const fields = FIELDS_BY_KIND[kind].flatMap(([key]) =>
      shouldSubmit(key) ? [[key, values[key] ?? '']] : [],
    );
    const set = { kind, ...Object.fromEntries(fields) };
    void submitRequest(callApi('POST', 'corrections', { body: { path, set } }));
  };

  return (
    <form class="panel correction" onSubmit={handleSubmit} aria-label="Correction">
      <h2>What is this file?</h2>
      <div class="radio-group" role="radiogroup" aria-label="Kind">
        {Object.entries(KIND_OPTIONS).map(([value, label]) => (
          <label key={value}>
            <input
              type="radio"
              name="kind"
              checked={kind === value}
              onChange={() => setValues({ ...values, kind: value })}
            />
            {label}
          </label>
        ))}
      </div>
      <div class="fields">
        {FIELDS_BY_KIND[kind].map(([key, label, example]) => (
          <label key={key} class={key === 'title' ? 'full-width' : undefined}>
            {label}
            <input
              name={key}
              value={values[key] ?? ''}
              placeholder={example}
              required={key === 'title'}
              autocomplete="off"
              onInput={({ currentTarget: { value } }) =>
                setValues((previous) => ({ ...previous, [key]: value }))
              }
            />
          </label>
        ))}
      </div>
      <ErrorMessage text={errorMessage} />
      <div class="actions">
        <button type="submit" class="primary" disabled={isSubmitting}>
          Save
        </button>
        {info.corrections.length > 0 && (
          <button
            type="button"
            disabled={isSubmitting}
            onClick={() => submitRequest(callApi('DELETE', 'corrections', { query: { path } }))}
          >
            Undo my correction
          </button>
        )}
      </div>
      <small>Only its place in the library changes. The file on your disk is never touched.</small>
    </form>
  );
}
