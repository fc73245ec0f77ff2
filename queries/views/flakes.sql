-- One row for each run of the period in which a test flaked, and each kind of flake that it was.
-- A test is not flaky in a job where it is broken.
-- column: kind: retry: it failed, was run again and passed within the run. retest: it failed, and passed in another run of the job on the same known revision. intermittent: it failed on merged code between two passes, and has done so at least twice since the baseline began.
-- cached
with candidates as materialized (
    select h.*
    from test_histories as h
    anti join broken_tests as b on b.job = h.job and b.test_key = h.test_key
),
retries as (
    -- A monitor reports "flaked" by design, with no retry.
    select run_no, test_key
    from candidates
    semi join (from test_failures where kind = 'test' and status = 'flaked') using (run_no, test_key)
),
retests as (
    select run_no, test_key
    from (from candidates where status = 'failed' and in_period)
    semi join (from candidates where status <> 'failed') using (job, test_key, revision)
),
isolated as (
    select run_no, test_key, in_period
    from candidates
    where is_merged and job is not null
    window in_job as (partition by job, test_key order by run_no)
    qualify status = 'failed' and lag(status) over in_job <> 'failed' and lead(status) over in_job <> 'failed'
),
intermittents as (
    select run_no, test_key
    from isolated
    qualify in_period and count(*) over (partition by test_key) >= setting('intermittent_failures')
)
select run_no, test_key, 'retry' as kind from retries
union all
select run_no, test_key, 'retest' from retests
union all
select run_no, test_key, 'intermittent' from intermittents
