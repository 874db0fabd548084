import type { DiagnosticResult } from '../../contracts/command-output.js';
import { loadFuseNative } from '../../fuse/native-binding.js';
import type { Settings } from '../../model/settings.js';
import { findExecutable } from '../../util/find-executable.js';
import { createFault, createOkResult, createWarning, describeError } from './diagnostic-result.js';

function checkFfprobe({ analysis }: Settings): DiagnosticResult {
  if (!analysis.probe) return createOkResult('ffprobe', 'probing is disabled in the config');
  const ffprobePath = findExecutable('ffprobe');
  return ffprobePath
    ? createOkResult('ffprobe', ffprobePath)
    : createWarning(
        'ffprobe',
        'not found on PATH, so durations and codecs are unknown',
        'install ffmpeg, or set "probe = false"',
      );
}

function checkFuseNative({ mount }: Settings): DiagnosticResult {
  try {
    loadFuseNative();
    return createOkResult('fuse-native', 'the optional driver can be loaded');
  } catch (error) {
    const createResult = mount?.driver === 'fuse-native' ? createFault : createWarning;
    return createResult('fuse-native', ...describeError(error));
  }
}

export const checkOptionalDependencies = (settings: Settings) => [
  checkFfprobe(settings),
  checkFuseNative(settings),
];
