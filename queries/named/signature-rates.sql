-- How often one signature shows in the failed and the passing runs of each job.
-- param: signature text: The signature, from the events, evidence, findings or tests table.
with seen as (
    select run_id, min(pattern) as pattern from period.evidence where signature = $signature group by run_id
)
select
    job,
    count(pattern) filter (is_failed) as failed_with, count(*) filter (is_failed) as failed_runs,
    rate_text(failed_with, failed_runs) as of_failed,
    count(pattern) filter (not is_failed) as passing_with, count(*) filter (not is_failed) as passing_runs,
    rate_text(passing_with, passing_runs) as of_passing, min(pattern) as pattern
from rated_runs left join seen using (run_id)
where in_period
group by job
having count(pattern) > 0
order by failed_with desc, job
