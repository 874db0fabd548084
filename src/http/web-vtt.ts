import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { type Cue, parseText } from 'media-captions';
import { getExtension } from '../parser/file-type.js';

/** The legacy Windows code page of each language, which older subtitle files use. */
const LANGUAGES_BY_ENCODING = {
  'windows-1250': 'bs cs hr hu pl ro sk sl sq',
  'windows-1251': 'be bg mk ru uk',
  'windows-1253': 'el',
  'windows-1254': 'tr',
  'windows-1255': 'he',
  'windows-1256': 'ar fa ur',
  'windows-1257': 'et lt lv',
  'windows-874': 'th',
  shift_jis: 'ja',
  'euc-kr': 'ko',
  gb18030: 'zh zh-CN zh-Hans',
  big5: 'zh-Hant zh-HK zh-TW',
};

/** A byte order mark takes precedence over this guess. */
function guessEncoding(bytes: Buffer, language = ''): string {
  if (isUtf8(bytes)) return 'utf-8';
  const match = Object.entries(LANGUAGES_BY_ENCODING).find(([, tags]) => tags.split(' ').includes(language));
  return match?.[0] ?? 'windows-1252';
}

function formatTimestamp(seconds: number): string {
  const milliseconds = Math.round(seconds * 1000);
  const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, '0');
  return hours + new Date(milliseconds % 3_600_000).toISOString().slice(13, 23);
}

/** Keeps `<i>`, `<b>` and `<u>`, strips other styling, and escapes all remaining markup. */
function sanitizeCueText(text: string): string {
  return text
    .replace(/\{\\[^{}]*\}|<\/?(?:font|c|v|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>/gi, '')
    .replace(/<\/?[ibu]>|&(?:amp|lt|gt|nbsp|lrm|rlm);|[<>&]/gi, (markup) =>
      markup.length > 1 ? markup.toLowerCase() : `&${{ '<': 'lt', '>': 'gt' }[markup] ?? 'amp'};`,
    )
    .replace(/[\r\n]+/g, '\n')
    .trim();
}

const formatCue = ({ startTime, endTime, text }: Cue) =>
  `${formatTimestamp(startTime)} --> ${formatTimestamp(endTime)}\n${sanitizeCueText(text)}\n`;

/** Omits cues that cannot be parsed or have invalid times. */
export async function toWebVtt(bytes: Buffer, name: string, language?: string): Promise<string> {
  const transportLayerEncodingLabel = guessEncoding(bytes, language);
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel });
  const { cues } = await parseText(text, { type: getExtension(name) }).catch(() => ({ cues: [] }));
  const blocks = cues
    .filter(({ startTime, endTime }) => startTime >= 0 && endTime > startTime && Number.isFinite(endTime))
    .sort((left, right) => left.startTime - right.startTime)
    .map(formatCue);
  return ['WEBVTT\n', ...blocks].join('\n');
}
