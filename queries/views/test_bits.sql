-- One row for each test and word of ordinary_runs, with a bit for each run. Select from test_counts or test_histories instead.
-- It is the one pass over all test results. A test that is in several suites of a run sets one bit, and so counts once.
-- column: test_key: Stands for the class and test_id, which together are a test in any job or suite.
-- column: ran, failed, flaked: The runs in which it ran, failed in any suite, and otherwise both failed and passed.
-- cached
with bits as (
    select
        word, test_key_of(class, test_id) as test_key,
        bit_or(bit) as ran,
        bit_or(if(status = 'failed', bit, 0)) as failed,
        bit_or(if(status = 'flaked', bit, 0)) as flaked
    from history.tests join ordinary_runs using (run_id)
    where is_test_result(kind, status)
    group by word, test_key
)
select job_key, release, is_merged, in_period, word, test_key, ran, failed, flaked & ~failed as flaked
from bits join (select distinct word, job_key, release, is_merged, in_period from ordinary_runs) using (word)
