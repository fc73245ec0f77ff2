-- The errors seen in most failed runs, with how many passing runs print them too.
-- An error that passing runs print as often is noise.
-- param: limit integer = 30: How many rows.
with totals as (
    select count(*) filter (is_failed) as failed, count(*) filter (not is_failed) as passed
    from rated_runs
    where in_period
),
by_run as (
    select signature, run_no, is_failed, sum(occurrences) as occurrences
    from period.evidence join rated_runs using (run_id)
    where level in ('error', 'fatal')
    group by signature, run_no, is_failed
),
commonest as materialized (
    select
        signature,
        count(*) filter (is_failed) as failed_runs,
        count(*) filter (not is_failed) as passing_runs,
        sum(occurrences) as occurrences
    from by_run
    group by signature
    order by failed_runs desc, passing_runs, signature
    limit $limit
),
patterns as (
    select signature, min(pattern) as pattern
    from period.evidence semi join commonest using (signature)
    group by signature
)
select
    signature, failed_runs, percent(failed_runs, failed) as of_failed_percent,
    passing_runs, percent(passing_runs, passed) as of_passing_percent, occurrences, pattern
from commonest join patterns using (signature) cross join totals
order by failed_runs desc, passing_runs, signature
