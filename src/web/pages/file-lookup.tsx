import prettyBytes from 'pretty-bytes';
import { SearchResultRow } from '../components/cards.js';
import { ErrorMessage, PageTitle } from '../components/common.js';
import { Icon } from '../components/icon.js';
import type { FileLookup, FileLookupState } from '../file-lookup.js';

function LookupResult({ lookup: { name, size, matches, error } }: { lookup: FileLookup }) {
  const hasMatches = matches !== undefined && matches.length > 0;
  const statusText = hasMatches ? 'Probably in the library' : matches ? 'Not in the library' : 'Checking';
  return (
    <li class="panel">
      <p class="split-row">
        <strong>{name}</strong>
        {!error && <span class={hasMatches ? 'badge verified' : 'badge'}>{statusText}</span>}
      </p>
      <small>{prettyBytes(size)}</small>
      <ErrorMessage text={error} />
      {matches?.map((file) => (
        <SearchResultRow key={file.path} file={file} />
      ))}
    </li>
  );
}

export function FileLookupPage({ fileLookup: { lookups, addFiles } }: { fileLookup: FileLookupState }) {
  return (
    <div class="narrow">
      <PageTitle text="Do I have this already?" />
      <label class="drop-zone">
        <Icon name="check" />
        <strong>Drop files here, or choose some</strong>
        <small>About 1 MiB of each is hashed in this browser, whatever its name. Nothing is uploaded.</small>
        <input
          type="file"
          multiple
          onChange={({ currentTarget: input }) => {
            addFiles([...(input.files ?? [])]);
            input.value = '';
          }}
        />
      </label>
      <ul class="lookup-results" aria-live="polite">
        {lookups.map((lookup) => (
          <LookupResult key={lookup.key} lookup={lookup} />
        ))}
      </ul>
    </div>
  );
}
