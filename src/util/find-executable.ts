import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

export function findExecutable(name: string): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return directories
    .map((directory) => join(directory, name))
    .find((candidatePath) => {
      try {
        accessSync(candidatePath, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}
