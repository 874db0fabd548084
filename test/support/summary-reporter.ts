import type { Reporter, TestModule } from 'vitest/node';

/** Prints a final line with the numbers of passed and failed tests. */
export default class SummaryReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]) {
    const states = modules.flatMap((module) =>
      [...module.children.allTests()].map((test) => test.result().state),
    );
    const countTests = (expectedState: string) => states.filter((state) => state === expectedState).length;
    const errorCount = errors.length + modules.filter((module) => module.errors().length > 0).length;
    console.log(`${countTests('passed')} passed, ${countTests('failed') + errorCount} failed`);
  }
}
