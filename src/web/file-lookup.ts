import { useEffect, useRef, useState } from 'preact/hooks';
import { fingerprint, midhash } from '../browser.js';
import type { FileSummary, LookupResponse } from '../contracts/http-responses.js';
import { getErrorMessage } from '../util/errors.js';
import { fetchJson } from './api.js';
import { buildHref } from './router.js';

/** A local file and its matches in the library. Pending while `matches` and `error` are undefined. */
export interface FileLookup {
  key: number;
  name: string;
  size: number;
  matches?: FileSummary[];
  error?: string;
}

export interface FileLookupState {
  lookups: FileLookup[];
  addFiles(files: File[]): void;
  isDragging: boolean;
}

/** Hashes `file` in the browser and sends only the two hashes to the server. */
async function lookUpFile(file: File): Promise<Pick<FileLookup, 'matches' | 'error'>> {
  try {
    const hashes = { midhash: await midhash(file), fingerprint: await fingerprint(file) };
    return { matches: (await fetchJson<LookupResponse>('lookup', hashes)).items };
  } catch (error) {
    if (error instanceof DOMException) return { error: 'it cannot be read; drop files, not folders' };
    return { error: getErrorMessage(error) };
  }
}

/** Looks up files that are dropped anywhere on the page. */
export function useFileLookup(): FileLookupState {
  const [lookups, setLookups] = useState<FileLookup[]>([]);
  const [isDragging, setDragging] = useState(false);
  const lastKey = useRef(0);

  const addFiles = async (files: File[]) => {
    const added = files.map((file) => ({ file, key: ++lastKey.current }));
    setLookups((list) => [...added.map(({ file: { name, size }, key }) => ({ key, name, size })), ...list]);
    for (const { file, key } of added) {
      const result = await lookUpFile(file);
      setLookups((list) => list.map((lookup) => (lookup.key === key ? { ...lookup, ...result } : lookup)));
    }
  };

  useEffect(() => {
    const handleDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover');
      if (event.type !== 'drop') return;
      void addFiles([...event.dataTransfer.files]);
      location.hash = buildHref('check');
    };
    const controller = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, handleDrag, { signal: controller.signal });
    return () => controller.abort();
  }, []);

  return { lookups, addFiles, isDragging };
}
