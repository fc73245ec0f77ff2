-- How has a test fared in each job, over the period and its baseline?
-- The strip is its latest runs, oldest first: P passed, F failed, R passed on a retry.
-- param: test text: Text in the name of the test.
with outcomes as (
    select test_id, job, run_no, min(status) as status -- failed sorts before flaked and passed
    from history.tests join rated_runs using (run_id)
    where status <> 'skipped' and mentions($test, name, null, null)
    group by test_id, job, run_no
)
select
    test_id as test, job,
    count(*) filter (status = 'failed') as failures,
    count(*) filter (status = 'flaked') as retries,
    count(*) as runs,
    rate_text(failures, runs) as failure_rate,
    strip(run_no, status) as strip
from outcomes
group by test_id, job
order by failures desc, retries desc, test, job
