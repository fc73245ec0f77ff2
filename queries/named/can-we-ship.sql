-- Can we ship? For each release, what stands in the way on merged code.
-- No: a blocking test is broken, a job or blocking test regressed, or a job failed all of its last 3 runs.
with jobs as (
    select
        release, job, count(*) as runs, count(*) filter (not is_failed) as passes,
        arg_max(is_failed, run_no, setting('broken_runs')) as latest
    from rated_runs
    where in_period and is_merged and job is not null
    group by release, job
),
releases as (
    select
        release, sum(passes) as passes, sum(runs) as runs, list(job) as jobs,
        count(*) filter (len(latest) = setting('broken_runs') and list_bool_and(latest)) as failing_jobs
    from jobs
    group by release
),
obstacles as (
    select
        release, passes, runs, failing_jobs,
        (select count(distinct test_key) from broken_tests where blocking and list_contains(jobs, job)) as broken_tests,
        (select count(distinct coalesce(test_key::varchar, job)) from regressions as g
            where verdict = 'regression' and blocking and (list_contains(jobs, job) or g.release = r.release)) as regressions
    from releases as r
)
select
    release,
    case
        when failing_jobs + broken_tests + regressions > 0 then 'no'
        when runs < setting('min_runs') then 'too few to tell'
        when passes = 0 then 'no'
        else 'no blocker found'
    end as verdict,
    failing_jobs, broken_tests, regressions, passes, runs, rate_text(passes, runs) as pass_rate
from obstacles
order by try_cast(split(release, '.') as integer[]) desc nulls last, release
