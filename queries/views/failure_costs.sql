-- One row, with what the failures of the period cost.
-- column: failed_hours, all_hours: CI time of the failed runs, and of all rated runs.
-- column: retests: Failed runs of a pull request that were run again on the same revision.
-- column: pull_requests, all_pull_requests: Pull requests with a failed run, and with any.
select
    count(*) as runs,
    count(*) filter (is_failed) as failed_runs,
    hours(sum(if(is_failed, seconds, 0))) as failed_hours,
    hours(sum(seconds)) as all_hours,
    (select count(*) from retested_runs) as retests,
    count(distinct (repo, pr)) filter (is_failed and not is_merged and pr is not null) as pull_requests,
    count(distinct (repo, pr)) filter (not is_merged and pr is not null) as all_pull_requests
from rated_runs
where in_period
