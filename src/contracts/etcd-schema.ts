import * as z from 'zod';
import { propertiesSchema } from './corrections-schema.js';
import { PEER_CONFIDENCE_LEVELS } from './etcd.js';

/** The largest timestamp that a `Date` can represent, in milliseconds. */
const MAX_VERSION = 8.64e15;

const digest = z.string().regex(/^[\da-f]{64}$/);

// An invalid classification is dropped, so that the reader parses the path instead of losing the file.
const classificationSchema = z
  .object({ as: z.enum(PEER_CONFIDENCE_LEVELS), properties: propertiesSchema.optional() })
  .optional()
  .catch(undefined);

const hostFileSchema = z.object({
  path: z.string().optional(),
  pathBase64: z.base64().optional(),
  mtime: z.int(),
  public: z.boolean().default(false),
  links: z.object({ count: z.int().min(1), file: z.string().max(100) }).optional(),
  stated: classificationSchema,
  /** Replaces `stated` for a kind that version 0.1.0 lacks. */
  actual: classificationSchema,
});

/** The value of `/file/{id}/hosts/{host}`. */
export const hostRecordSchema = z.object({
  version: z.int().min(1).max(MAX_VERSION),
  size: z.int().min(0).default(0),
  midhash: digest.optional(),
  fingerprint: digest.default(''),
  sha256: digest.optional(),
  verified: z.boolean().default(false),
  files: z.array(hostFileSchema),
  /** The files of types that version 0.1.0 lacks. A reader skips those whose type it does not know. */
  moreFiles: z.array(hostFileSchema).optional(),
});

export type HostFileValue = z.output<typeof hostFileSchema>;
export type HostRecordValue = z.input<typeof hostRecordSchema>;
