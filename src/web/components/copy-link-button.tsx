import { useEffect, useRef, useState } from 'preact/hooks';
import type { Link } from '../../contracts/http-responses.js';
import { getBaseUrl } from '../api.js';
import { useFetch, useSession } from '../hooks.js';
import { Icon } from './icon.js';

const RESET_DELAY_MS = 2000;

export function CopyLinkButton({ label, link }: { label: string; link: string }) {
  const [state, setState] = useState<'idle' | 'copied' | 'fallback'>('idle');
  const inputRef = useRef<HTMLInputElement>(null);
  // The Clipboard API is unavailable over plain HTTP, so fall back to copying a selection.
  useEffect(() => {
    if (state !== 'fallback') return;
    inputRef.current?.select();
    if (document.execCommand('copy')) setState('copied');
  }, [state]);
  useEffect(() => {
    const timer = state === 'copied' ? setTimeout(() => setState('idle'), RESET_DELAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [state]);
  const copyLink = async () => {
    try {
      await navigator.clipboard.writeText(link);
      setState('copied');
    } catch {
      setState('fallback');
    }
  };
  if (state === 'fallback') return <input ref={inputRef} readOnly aria-label={label} value={link} />;
  return (
    <button type="button" onClick={copyLink}>
      <Icon name={state === 'copied' ? 'done' : 'link'} />
      <span aria-live="polite">{state === 'copied' ? 'Copied' : label}</span>
    </button>
  );
}

function SignedLinkLoader({ label, path }: { label: string; path: string }) {
  const baseUrl = getBaseUrl(useSession());
  const { value } = useFetch<Link>('link', { path });
  return value ? <CopyLinkButton label={label} link={baseUrl + value.url} /> : null;
}

/** Copies the link to the file or directory at `path`. The key discards the link of a previous `path`. */
export function CopySignedLinkButton({ label, path }: { label: string; path: string }) {
  return <SignedLinkLoader key={path} label={label} path={path} />;
}
