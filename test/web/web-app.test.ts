import { readFileSync } from 'node:fs';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { formatSrt, type HttpTestClient, READ_TOKEN, startServer, TOKEN } from '../http/client.ts';
import { generateBytes, generateMediaFile, MIB } from '../support/index.ts';

const MARKUP = '<img src=x onerror=alert(1)> & co';

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
});
afterAll(() => browser.close());

/** Opens the web app. The test fails if it throws, opens a dialog, violates its CSP or requests another host. */
async function openPage(client: HttpTestClient, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  const page = await context.newPage();
  const violations: string[] = [];
  page.on('pageerror', (error) => violations.push(error.message));
  page.on('dialog', (dialog) => violations.push(dialog.message()));
  page.on(
    'console',
    (message) => /Content.Security.Policy/.test(message.text()) && violations.push(message.text()),
  );
  page.on(
    'request',
    (request) =>
      request.url().startsWith(client.url) || /^data:/.test(request.url()) || violations.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(violations).toEqual([]);
  });
  await page.goto(client.url);
  return page;
}

async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel('Token').fill(token);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

const clickButton = (page: Page, name: string) => page.getByRole('button', { name }).click();
const clickLink = (page: Page, name: string) => page.getByRole('link', { name }).first().click();
const getHeading = (page: Page) => page.locator('h1').textContent();

test('a user signs in, searches, plays with subtitles, copies a link and signs out', async () => {
  const clip = await generateMediaFile(
    'webm',
    'testsrc=size=160x90:rate=5:duration=9',
    '-c:v',
    'libvpx',
    '-deadline',
    'realtime',
  );
  const client = await startServer({
    'Heat.1995.webm': clip,
    'Heat.1995.en.srt': formatSrt(MARKUP),
    'Alien.1979.mkv': generateBytes('alien'),
  });
  const page = await openPage(client);
  await signIn(page, 'wrong');
  expect(await page.getByRole('alert').textContent()).toBe('That is not the token.');
  await signIn(page, TOKEN);
  await clickLink(page, 'Alien');
  expect(await page.getByRole('alert').textContent()).toContain('cannot play this format');

  await page.reload();
  await page.getByRole('searchbox').pressSequentially('hea');
  const cards = page.getByRole('region', { name: 'Titles' }).getByRole('link');
  await expect.poll(() => cards.allTextContents()).toEqual(['Heat1995']);
  await expect
    .poll(() => cards.locator('img').evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBe(160);
  await cards.click();

  const video = page.locator('video');
  await video.evaluate((element: HTMLVideoElement) => {
    element.currentTime = 4;
    element.loop = true;
    return element.play();
  });
  await expect
    .poll(() => video.evaluate((element: HTMLVideoElement) => element.currentTime))
    .toBeGreaterThan(4.2);
  const getActiveCue = ({ textTracks: [track] }: HTMLVideoElement) => [
    track?.label,
    (track?.activeCues?.[0] as VTTCue | undefined)?.getCueAsHTML().textContent,
  ];
  await expect.poll(() => video.evaluate(getActiveCue)).toEqual(['English', MARKUP]);

  await clickButton(page, 'Copy link');
  await page.getByText('Copied').waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect((await fetch(new URL(`/api/status${new URL(link).search}`, link))).status).toBe(401);
  expect(Buffer.from(await (await fetch(link)).arrayBuffer()).equals(clip)).toBe(true);

  await clickButton(page, 'Sign out');
  await page.getByLabel('Token').waitFor();
  await page.reload();
  expect(await getHeading(page)).toBe('Sign in to midfs');
});

test('on a phone, a user corrects an unsorted file, undoes the correction, and sees status updates', async () => {
  const client = await startServer({
    'clip.mkv': generateBytes('clip'),
    'copy/clip.mkv': generateBytes('clip'),
  });
  const page = await openPage(client, {
    viewport: { width: 360, height: 740 },
    isMobile: true,
    hasTouch: true,
  });
  const measureOverflow = () => page.evaluate(() => document.documentElement.scrollWidth - 360);
  await signIn(page, TOKEN);
  for (const name of ['Sort them', 'src', 'clip.mkv']) await clickLink(page, name);
  await page.getByRole('radio', { name: 'Episode' }).check();
  await page.getByLabel('Show').fill(MARKUP);
  await page.getByLabel('Season').fill('2');
  await clickButton(page, 'Save');
  await page.getByRole('alert').getByText('needs episode=').waitFor();
  await page.getByRole('textbox', { name: 'Episode' }).fill('5');
  expect(await measureOverflow()).toBe(0);
  await clickButton(page, 'Save');
  await expect.poll(() => getHeading(page)).toBe(`${MARKUP} · Episode 5`);
  expect(await client.env.listPaths()).toEqual([expect.stringMatching(/^Shows\/.*S02E05\.mkv$/)]);

  await clickButton(page, 'Fix the name');
  await clickButton(page, 'Undo my correction');
  await expect.poll(() => getHeading(page)).toBe('clip.mkv');

  await clickLink(page, 'Status');
  const getRegionText = (name: string) => page.getByRole('region', { name }).textContent();
  await expect
    .poll(() => getRegionText('Duplicates'))
    .toContain(client.env.resolveSourcePath('copy/clip.mkv'));
  await expect.poll(() => getRegionText('Sources')).toContain('online');
  client.env.writeSourceFile('Heat.1995.mkv');
  await expect.poll(() => getRegionText('Library')).toContain('2 files');
  expect(await measureOverflow()).toBe(0);
});

test('with the read token, dropped files are looked up, long lists are paginated, and corrections are unavailable', async () => {
  const westerns = Array.from({ length: 90 }, (_, index) => [
    `Western.${1900 + index}.iso`,
    generateBytes(`${index}`),
  ]);
  const client = await startServer({
    'Heat.1995.mkv': generateBytes('heat', 3 * MIB),
    ...Object.fromEntries(westerns),
  });
  const page = await openPage(client);
  await page.route('**/thumbnails/*', (route) => route.abort());
  const uploads: string[] = [];
  await signIn(page, READ_TOKEN);
  await clickLink(page, 'See all');
  await clickButton(page, 'Show more');
  await expect.poll(() => page.locator('.card').count()).toBe(91);

  page.on('request', (request) => request.method() === 'GET' || uploads.push(request.url()));
  const dataTransfer = await page.evaluateHandle(
    (base64) => {
      const transfer = new DataTransfer();
      transfer.items.add(
        new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], 'renamed.bin'),
      );
      transfer.items.add(new File(['something else'], 'Heat.1995.mkv'));
      return transfer;
    },
    readFileSync(client.env.resolveSourcePath('Heat.1995.mkv'), 'base64'),
  );
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  await expect
    .poll(() => page.locator('.lookup-results .badge').allTextContents())
    .toEqual(['Probably in the library', 'Not in the library']);
  expect(uploads).toEqual([]);

  await clickLink(page, 'Heat (1995).mkv');
  await expect.poll(() => getHeading(page)).toBe('Heat');
  expect(await page.getByRole('button', { name: 'Fix the name' }).count()).toBe(0);
});
