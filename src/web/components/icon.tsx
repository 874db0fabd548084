const ICON_PATHS = {
  library: 'M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z',
  folder: 'M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z',
  status: 'M3 12h4l3-7 4 14 3-7h4',
  check: 'M12 4v11M7.5 10.5 12 15l4.5-4.5M4 16v2a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-2',
  search: 'M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0zM15.5 15.5 20 20',
  video: 'M4 5h16v14H4zM8 5v14M16 5v14M4 9.5h4M4 14.5h4M16 9.5h4M16 14.5h4',
  audio:
    'M9 17V6l10-2v11M9 17a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0zM19 15a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0z',
  subtitle: 'M3 5h18v14H3zM7 15h4M14 15h3M7 11.5h2M12 11.5h5',
  artwork: 'M4 4h16v16H4zM4 17l5-5 4 4 2-2 5 5M15.5 8.5h.01',
  nfo: 'M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6',
  companion: 'M6 3h8l4 4v14H6zM14 3v4h4',
  cue: 'M6 3h8l4 4v14H6zM14 3v4h4M10 11.5v6l5-3z',
  disc: 'M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0zM14 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0z',
  link: 'M10 14a4 4 0 0 0 5.7 0l3-3A4 4 0 0 0 13 5.3l-1 1M14 10a4 4 0 0 0-5.7 0l-3 3A4 4 0 0 0 11 18.7l1-1',
  playlist: 'M4 6h14M4 11h14M4 16h7M15 14.5v6l5-3z',
  edit: 'M4 20l1-4L16.5 4.5a2.1 2.1 0 0 1 3 3L8 19z',
  done: 'M5 12.5l4.5 4.5L19 7.5',
  logout: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}
