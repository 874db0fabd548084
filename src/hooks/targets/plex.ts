import * as z from 'zod';
import type { TokenHookConfig } from '../../contracts/hook-config-schema.js';
import type { ChangeBatch } from '../change-batch.js';
import { intersectDirectories, readHookToken, sendJsonRequest, toServerPath } from './http-client.js';

const sectionSchema = z.object({
  key: z.string().regex(/^\d+$/),
  Location: z.array(z.object({ path: z.string() })).default([]),
});
const sectionListSchema = z.object({
  MediaContainer: z.object({ Directory: z.array(sectionSchema).default([]) }),
});

/** A Plex refresh request covers one directory of one library, so the libraries are listed first. */
export async function notifyPlex(
  hook: TokenHookConfig,
  root: string,
  { directories }: ChangeBatch,
  signal: AbortSignal,
) {
  const server = { url: hook.url, headers: { 'x-plex-token': await readHookToken(hook) }, signal };
  const { data } = sectionListSchema.safeParse(await sendJsonRequest(server, 'GET', '/library/sections'));
  if (!data)
    throw new Error("the response to /library/sections is not a Plex library list; check the hook's url");
  const libraries = data.MediaContainer.Directory.flatMap(({ key, Location }) =>
    Location.map(({ path }) => ({ key, location: path })),
  );
  if (!libraries.some(({ location }) => intersectDirectories(location, root).length > 0))
    throw new Error(
      `no Plex library overlaps ${root}; set prefix to the path at which Plex accesses the mount`,
    );

  const changedDirectories = directories.map((directory) => toServerPath(root, directory));
  for (const { key, location } of libraries)
    for (const path of changedDirectories.flatMap((directory) => intersectDirectories(location, directory))) {
      const query = `path=${encodeURIComponent(path)}`;
      await sendJsonRequest(server, 'GET', `/library/sections/${key}/refresh?${query}`);
    }
}
