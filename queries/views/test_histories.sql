-- One row for each ordinary run of a test, baseline included, in each job where it failed or was retried in the period.
-- column: status: failed if it failed in any suite of the run, else flaked, else passed.
-- cached
with suspects as (
    select distinct lanes.lane, test_key
    from test_failures
    join ordinary_runs as r using (run_no)
    join (select distinct lane, job from ordinary_runs) as lanes on lanes.job is not distinct from r.job
    where status = 'failed' or kind = 'test'
),
outcomes as (
    select run_no, test_key, bool_or(status = 'failed') as failed, bool_or(status = 'flaked') as flaked
    from test_results semi join suspects using (lane, test_key)
    group by run_no, test_key
)
select
    job, test_key, run_no, in_period, is_merged, revision,
    case when failed then 'failed' when flaked then 'flaked' else 'passed' end as status
from outcomes join ordinary_runs using (run_no)
