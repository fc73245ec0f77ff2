-- One row for each job with a rated run in the period or its baseline.
-- column: passes, runs: Its counts in the period, outages included.
-- column: hours: CI time of its failed runs in the period.
-- column: strip: Its latest results, oldest first: P passed, F failed.
select
    job,
    count_if(in_period and not is_failed)::bigint as passes,
    count_if(in_period)::bigint as runs,
    count_if(not in_period and not is_failed)::bigint as base_passes,
    count_if(not in_period)::bigint as base_runs,
    hours(sum(if(in_period and is_failed, seconds, 0))) as hours,
    max(started_at) as last_run_at,
    max(started_at) filter (not is_failed) as last_pass_at,
    bool_or(is_merged) as is_merged,
    strip(run_no, if(is_failed, 'failed', 'passed')) as strip
from rated_runs
group by job
