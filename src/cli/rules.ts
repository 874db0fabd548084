import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { isNamingRule, type Rule } from '../contracts/corrections.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import { callCommand } from './shared/call-command.js';
import { formatCount, printItems } from './shared/output.js';

function describeScope({ work, from, copy }: Rule): string {
  if (!work) return `files in ${copy}`;
  const names = MEDIA_KINDS[work.kind].workKey.flatMap((name) => work[name] || []).join(', ');
  const title = `${work.kind} "${names}"${work.year ? ` (${work.year})` : ''}`;
  return from ? `${title}, season ${from.season} from episode ${from.episode}` : title;
}

function formatRule(rule: Rule): string {
  const pairs = Object.entries(rule.typed).map(([key, value]) => `${key}=${value}`);
  const exceptions = rule.except ? `, except ${formatCount(rule.except.length, 'file')}` : '';
  return `${rule.id}  ${describeScope(rule)}${exceptions}: ${pairs.join(' ')}`;
}

/** `midfs rules`: lists the rules in the order in which they apply. */
export async function runCommand(flags: CliFlags): Promise<void> {
  const lines = await callCommand(await loadSettings(flags), 'export', {});
  const rules = lines
    .filter(isNamingRule)
    .sort((left, right) => Date.parse(left.since) - Date.parse(right.since));
  await printItems(rules, flags, formatRule);
}
