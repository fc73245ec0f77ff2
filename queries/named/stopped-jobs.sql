-- Which jobs stopped running? Periodic jobs silent for over 3 times their usual gap, and for over a day.
-- Silence is measured up to the newest run of any job in the period.
with starts as (
    select job, started_at, epoch(started_at - lag(started_at) over (partition by job order by started_at)) as gap_s
    from history.runs
    where job_type = 'periodic'
),
jobs as (
    select
        job, count(*) as runs, max(started_at) as last_run_at, quantile_cont(gap_s, 0.9) as gap_s,
        epoch((select max(started_at) from all_jobs.runs where is_in_period(day)) - last_run_at) as silent_s
    from starts
    group by job
)
select job, last_run_at, hours(silent_s) as silent_hours, hours(gap_s) as usual_gap_hours, runs
from jobs
where runs >= 3 and silent_s > greatest(3 * gap_s, 86400)
order by silent_s desc, job
