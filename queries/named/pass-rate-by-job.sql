-- Each job's pass rate against its baseline, lowest first.
-- The strip is its latest runs, oldest first: P passed, F failed.
select
    job, passes, runs,
    rate_text(passes, runs) as pass_rate,
    rate_text(base_passes, base_runs) as baseline,
    hours as failed_hours,
    right(strip, 14) as strip
from job_rates
where runs > 0
order by passes / runs, runs desc, job
