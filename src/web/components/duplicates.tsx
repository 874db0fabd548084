import prettyBytes from 'pretty-bytes';
import type { DuplicateGroup } from '../../contracts/duplicates.js';
import { joinParts } from '../format.js';
import { usePagination } from '../hooks.js';
import { buildHref } from '../router.js';
import { PaginationFooter, Panel } from './common.js';

function DuplicateGroupItem({ group }: { group: DuplicateGroup }) {
  const { path, size, copies, reclaimable, probablyReclaimable } = group;
  return (
    <li>
      {path === null ? <strong>Not in the library</strong> : <a href={buildHref('file', { path })}>{path}</a>}
      <small>
        {joinParts(
          `${copies.length} × ${prettyBytes(size)}`,
          reclaimable > 0 && `${prettyBytes(reclaimable)} can be freed`,
          probablyReclaimable > 0 && `${prettyBytes(probablyReclaimable)} probably can`,
        )}
      </small>
      {copies.map((copy) => (
        <p class="split-row" key={copy.path}>
          <code>{copy.path}</code>
          <span class={`badge ${copy.status}`}>{copy.status}</span>
        </p>
      ))}
    </li>
  );
}

export function DuplicatesPanel() {
  const pagination = usePagination<DuplicateGroup>('duplicates', { limit: 20 });
  return (
    <Panel title="Duplicates">
      {pagination.items?.length === 0 && <small>No file is stored twice.</small>}
      <ul class="divided-list">
        {pagination.items?.map((group) => (
          <DuplicateGroupItem key={group.copies[0]?.path} group={group} />
        ))}
      </ul>
      <PaginationFooter pagination={pagination} />
    </Panel>
  );
}
