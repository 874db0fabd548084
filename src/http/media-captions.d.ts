// The package's own declarations use extensionless imports, which Node's module resolution rejects.
declare module 'media-captions' {
  export type Cue = { startTime: number; endTime: number; text: string };
  export function parseText(text: string, options: { type: string }): Promise<{ cues: Cue[] }>;
}
