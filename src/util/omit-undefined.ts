/** Returns a copy of `values` without undefined properties, so that spreading it erases no value. */
export function omitUndefined<T extends object>(values: T): T {
  const result = {} as T;
  for (const key in values) if (values[key] !== undefined) result[key] = values[key];
  return result;
}
