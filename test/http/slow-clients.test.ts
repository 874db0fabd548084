import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createEnvironment, MIB } from '../support/index.ts';
import { formatSrt, READ_TOKEN, startServer } from './client.ts';

test('clients that do not read share a bounded budget, which their disconnection releases', async () => {
  const env = createEnvironment(['Heat.1995.mkv', 'Alien.1979.mkv']);
  env.writeSourceFile('Heat.1995.en.srt', formatSrt('word '.repeat(1.5 * MIB)));
  env.writeSourceFile('Alien.1979.en.srt', formatSrt('Short'));
  const client = await startServer(env);
  const getSubtitleUrl = async (name: string) =>
    `${(await client.getItem(`Movies/${name}/${name}.mkv`)).subtitles[0].vttUrl}?token=${READ_TOKEN}`;
  const largeUrl = await getSubtitleUrl('Heat (1995)');

  const requests = Array.from({ length: 40 }, () => get(client.url + largeUrl, { agent: false }));
  const responses = await Promise.all(requests.map(async (request) => (await once(request, 'response'))[0]));
  const countByStatus = (status: number) =>
    responses.filter(({ statusCode }) => statusCode === status).length;
  expect(countByStatus(200)).toBeGreaterThan(0);
  expect(countByStatus(200)).toBeLessThan(10);
  expect(countByStatus(200) + countByStatus(503)).toBe(40);
  expect((await client.request(await getSubtitleUrl('Alien (1979)'))).text).toContain('Short');

  for (const response of responses) response.destroy();
  await expect.poll(() => client.requestStatus(largeUrl)).toBe(200);
});

test('pipelined requests are answered in order, and a flood of them closes the connection', async () => {
  const client = await startServer(['Heat.1995.mkv']);
  const sendRequests = (count: number) => {
    const socket = connect(Number(new URL(client.url).port), '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    const request = `GET /api/status?token=${READ_TOKEN} HTTP/1.1\r\nHost: test\r\n\r\n`;
    let text = '';
    socket.on('data', (bytes) => (text += bytes)).write(request.repeat(count));
    return { socket, countResponses: () => text.split('HTTP/1.1 200').length - 1 };
  };
  await expect.poll(sendRequests(10).countResponses).toBe(10);
  const flood = sendRequests(500);
  await expect.poll(() => flood.socket.destroyed).toBe(true);
  expect(flood.countResponses()).toBeLessThan(500);
});
