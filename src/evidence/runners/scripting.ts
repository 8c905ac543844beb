import { counted, each, labelled, linesLike, outOf, type Runner } from './runner.ts';

const pytest: Runner = {
  command: /^py\.?test( |$)/,
  byName: / (-[a-z]?[km]|--deselect|--lf\b|--last-failed|--sw\b|--stepwise)/,
  tallies: each(
    /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in [\d.]+ ?s.*/gm,
    (summary) => ({
      passed: counted(summary, 'passed|xpassed'),
      failed: counted(summary, 'failed|errors?'),
      skipped: counted(summary, 'skipped|xfailed'),
    }),
  ),
  failure: /^(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$/gm,
};

const unittest: Runner = {
  command: /^(unittest|((python[\d.]*|py) (\S*[/\\])?)?manage\.py test|django(-admin)? test)( |$)/,
  delegates: true,
  byName: / [\w.]+\.[A-Z]\w*(\.\w+)?( |$)| --(exclude-)?tag\b/,
  tallies: each(/^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN).*/gm, (summary) => {
    const expected = labelled(summary, 'expected failures');
    const failed = labelled(summary, 'failures|errors|unexpected successes') - expected;
    return outOf(labelled(summary, 'Ran'), failed, labelled(summary, 'skipped') + expected);
  }),
  failure: /^(?:FAIL|ERROR): (\w+ \(.+)$/gm,
};

const rspec: Runner = {
  command: /^rspec( |$)/,
  byName: / (-e|-E|-t|--example\S*|--tag|--only-failures|--next-failure)\b|\[[\d:,]+\]/,
  tallies: each(/^\d+ examples?, \d+ failures?.*/gm, (summary) => {
    const tally = outOf(
      counted(summary, 'examples?'),
      counted(summary, 'failures?'),
      counted(summary, 'pending'),
    );
    return { ...tally, failed: tally.failed + counted(summary, 'errors? occurred') };
  }),
  failure: /^rspec \S+ # (.+)$/gm,
};

const minitest: Runner = {
  command: /^ruby .*(_test|\btest_\w+)\.rb\b|^rails test\b/,
  byName: / (-n|--name|-e|--exclude)[ =]/,
  tallies: each(/^\d+ (?:runs|tests), \d+ assertions, .*/gm, (summary) =>
    outOf(
      counted(summary, 'runs|tests'),
      counted(summary, 'failures|errors'),
      counted(summary, 'skips|omissions|pendings'),
    ),
  ),
  failure: /^(?: +\d+\) )?(?:Failure|Error):\n(\S+#.+?)(?: \[.*\])?:$/gm,
};

const phpunit: Runner = {
  command: /^(phpunit|paratest)(\.phar)?( |$)/,
  byName: / --(exclude-)?group\b/,
  tallies: each(/^OK \(\d+ tests?, .*|^Tests: \d+, Assertions: .*/gm, (summary) =>
    outOf(
      counted(summary, 'tests?') + labelled(summary, 'Tests'),
      labelled(summary, 'Failures|Errors'),
      labelled(summary, 'Skipped|Incomplete'),
    ),
  ),
  failure: /^\d+\) ([\w\\]+::.+)$/gm,
  failureLists: /^There (?:was|were) \d+ (?:failure|error)s?:$[^]*?(?=^--$|$(?![^]))/gm,
  none: /^No tests executed!/m,
};

const prove: Runner = {
  command: /^prove( |$)/,
  tallies: each(/^Files=\d+, Tests=\d+.*\nResult: \w+/gm, (summary, body) => {
    const failed = labelled(body, '(?<=Tests: \\d+ )Failed');
    const tally = outOf(labelled(summary, 'Tests'), failed, counted(body, 'skipped subtests?'));
    // A script that dies fails the run with no failed test.
    return { ...tally, failed: failed || Number(summary.endsWith('FAIL')) };
  }),
  failure: /^# +Failed test '(.+)'$/gm,
};

const bats: Runner = {
  command: /^bats( |$)/,
  byName: / (-f|--filter-\w+)[ =]/,
  tallies: each(/(?<!^Finished in .*\n+)^\d+ tests?, \d+ failures?.*/gm, (summary) =>
    outOf(counted(summary, 'tests?'), counted(summary, 'failures?'), counted(summary, 'skipped|not run')),
  ),
  failure: /^ ✗ (.+)$/gm,
};

/** Many runners can print TAP, so it is read where no summary of their own is found. */
export const tap: Runner = {
  command: /^(tap|tape)( |$)/,
  tallies(output) {
    const plans = [...output.matchAll(/^1\.\.(\d+)/gm)];
    if (plans.length === 0) return [];
    const planned = plans.reduce((total, [, count]) => total + Number(count), 0);
    const points = linesLike(output, /^(?:not )?ok(?: \d| -|$)/gm);
    const skipped = linesLike(output, /^ok\b.*# *skip|^(?:not )?ok\b.*# *todo/gim);
    const failed = linesLike(output, /^not ok\b(?!.*# *todo)/gim) || linesLike(output, /^Bail out!/gm);
    // Short of its plan, the run broke off or its output was cut.
    return failed > 0 || points === planned ? [outOf(points, failed, skipped)] : [];
  },
  failure: /^not ok \d+ (?:- )?(?!.*# *TODO)(.+)$/gim,
};

export const scriptingRunners = [pytest, unittest, rspec, minitest, phpunit, prove, bats];
