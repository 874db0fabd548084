import type { Config } from '../contracts/config-schema.js';
import { createLayout, getNameKey } from '../layout/index.js';
import { renderPattern } from '../layout/template.js';
import { VIEWS_DIRECTORY_NAME } from '../model/entry.js';
import { getErrorMessage } from '../util/errors.js';

type ConfigProblem = [location: string, problem: string, remedy?: string];

/** Yields the problems of the views that the schema cannot detect. The main templates must be valid. */
export function* iterateViewProblems({
  views = [],
  hooks = [],
  templates,
}: Config): Generator<ConfigProblem> {
  for (const [index, view] of views.entries()) {
    const location = `key views[${index + 1}]`;
    if (views.findIndex(({ name }) => getNameKey(name) === getNameKey(view.name)) < index)
      yield [`${location}.name`, `another view is already named "${view.name}"`, 'rename one'];
    try {
      createLayout({ preset: 'default', templates: view.templates });
    } catch (error) {
      yield [`${location}.templates`, getErrorMessage(error)];
    }
  }
  for (const [index, { view }] of hooks.entries())
    if (view !== undefined && !views.some(({ name }) => name === view))
      yield [
        `key hooks[${index + 1}].view`,
        `there is no view "${view}"`,
        'give the name of a [[views]] table',
      ];
  if (views.length === 0) return;
  const layout = createLayout({ preset: 'default', templates });
  for (const [kind, { directories }] of Object.entries(layout.templates))
    if (getNameKey(renderPattern(directories[0] ?? [], {}).trim()) === getNameKey(VIEWS_DIRECTORY_NAME))
      yield [
        `key templates.${kind}`,
        `${VIEWS_DIRECTORY_NAME}/ is reserved while views are configured`,
        'start the template with another directory',
      ];
}
