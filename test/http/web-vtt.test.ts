import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toWebVtt } from '../../src/http/web-vtt.js';
import { formatSrt, startServer } from './client.ts';

const formatVtt = (text: string) => `WEBVTT\n\n00:00:00.000 --> 00:00:09.500\n${text}\n`;
const encodeSrtFromHex = (hex: string) =>
  Buffer.from(formatSrt(Buffer.from(hex, 'hex').toString('latin1')), 'latin1');

test.each([
  [
    'markup',
    Buffer.from(formatSrt('<I>a</I> <font color="red">b</font> {\\an8}& <script>c')),
    undefined,
    '<i>a</i> b &amp; &lt;script&gt;c',
  ],
  ['CRLF line endings', Buffer.from(formatSrt('a\nb').replaceAll('\n', '\r\n')), undefined, 'a\nb'],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${formatSrt('千尋')}`), 'ru', '千尋'],
  ['UTF-16', Buffer.from(`\ufeff${formatSrt('千尋')}`, 'utf16le'), undefined, '千尋'],
  ['Latin-1', encodeSrtFromHex('e974e9'), 'fr', 'été'],
  ['Cyrillic', encodeSrtFromHex('e4e0'), 'ru', 'да'],
])('an SRT with %s is converted', async (_, bytes, language, text) => {
  expect(await toWebVtt(bytes, 'a.srt', language)).toBe(formatVtt(text));
});

test('an ASS file keeps its text and timestamps', async () => {
  const ass =
    '[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n' +
    'Dialogue: 0,1:02:03.40,1:02:04.00,Default,,0,0,0,,{\\i1}One, two\\N\\Nthree\n';
  expect(await toWebVtt(Buffer.from(ass), 'a.ass')).toBe(
    'WEBVTT\n\n01:02:03.400 --> 01:02:04.000\nOne, two\nthree\n',
  );
});

test('any input yields WebVTT whose only markup is italic, bold and underline', async () => {
  const fragments = [
    '\n',
    '\n\n',
    'WEBVTT',
    '1',
    '00:00:01,000 --> 00:00:02,000',
    '00:01.000 --> 00:02.000',
    ' --> ',
    '<',
    '>',
    '<b>',
    'img',
    '[Events]',
    '[V4+ Styles]',
    'Format: Start, End, Text',
    'Dialogue: 0:00:01.00,0:00:02.00,',
    'Style: ',
    '[Fonts]',
    'fontname: a',
    'REGION',
    ' line:',
    ',',
  ];
  await fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...fragments), { size: 'medium' }),
      fc.constantFrom('srt', 'vtt', 'ass'),
      async (parts, format) => {
        const text = await toWebVtt(Buffer.from(parts.join('')), `a.${format}`);
        expect(text.replace(/<\/?[ibu]>|^[\d:.]+ --> [\d:.]+$/gm, '')).toMatch(/^WEBVTT\n[^<>]*$/);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test('converting a pathological subtitle times out, and does not block other conversions', async () => {
  const client = await startServer({
    'endless.ass': `[Events]\nFormat: Start, End, Text\nDialogue: 0:00:01.00,0:00:02.00,${'{'.repeat(4_000_000)}`,
    'plain.srt': formatSrt('Hello'),
    'pictures.sup': 'PG',
  });
  const requestWebVtt = async (name: string) =>
    client.request(`/subtitles/${(await client.getItem(`Unsorted/src/${name}`)).id}.vtt`);
  const [slowResponse, plainResponse, bitmapResponse] = await Promise.all(
    ['endless.ass', 'plain.srt', 'pictures.sup'].map(requestWebVtt),
  );
  expect([slowResponse?.status, plainResponse?.text, bitmapResponse?.status]).toEqual([
    422,
    formatVtt('Hello'),
    422,
  ]);
});
