import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatSentence } from '../format.js';
import type { Pagination } from '../hooks.js';
import { Icon, type IconName } from './icon.js';

export function ErrorMessage({ text }: { text?: string }) {
  return text ? (
    <p class="error-message" role="alert">
      {formatSentence(text)}
    </p>
  ) : null;
}

export function EmptyState(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty-state">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      <p>{props.children}</p>
    </div>
  );
}

export function Panel(props: { title: string; class?: string; children: ComponentChildren }) {
  return (
    <section class={props.class ? `panel ${props.class}` : 'panel'} aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}

/** Shows the error of a paginated list, and a button to load its next page. */
export function PaginationFooter({ pagination: { error, loadMore } }: { pagination: Pagination<unknown> }) {
  return (
    <>
      <ErrorMessage text={error} />
      {loadMore && (
        <button type="button" class="load-more" onClick={loadMore}>
          Show more
        </button>
      )}
    </>
  );
}

/** The main heading of a page. Also sets `document.title`. */
export function PageTitle({ text }: { text: string }) {
  useEffect(() => {
    document.title = `${text} · midfs`;
    return () => {
      document.title = 'midfs';
    };
  }, [text]);
  return <h1>{text}</h1>;
}
