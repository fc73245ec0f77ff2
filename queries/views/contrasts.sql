-- One row for each finding of a failed run, set against the runs that it can be compared with.
-- Those are the runs of the same job, on its day and the 28 before, that had the same kind of artifact read.
-- The counts are NULL for evidence that only a failed run can have, such as a log bundle or a line after the verdict.
-- column: failed_with: Comparable failed runs that have the signature, this one included.
-- column: failed_runs: Comparable failed runs.
-- column: passing_with: Comparable passing runs that have the signature.
-- column: passing_runs: Comparable passing runs.
-- column: is_noise: Passing runs print it about as often, so it is never the cause.
-- column: stands_out: No rule knows it, but passing runs lack it.
-- lookback: 28 except findings
with rated as (
    select run_id, day, job, result <> 'success' as is_failed
    from runs
    where is_rated(result, is_summary)
),
candidates as materialized (
    select f.*, r.job
    from findings as f join rated as r using (run_id)
    where r.is_failed
),
doubted as materialized (
    select distinct job, kind, signature
    from candidates
    where comparable and job is not null and day is not null
),
daily_reads as (
    select job, kind, day, count(*) filter (is_failed) as failed, count(*) filter (not is_failed) as passing
    from (select distinct run_id, kind from artifacts where status in ('parsed', 'partial') and kind in (select kind from doubted))
    join rated using (run_id)
    group by job, kind, day
),
reads as (
    select job, kind, day, sum(failed) over month as failed_runs, sum(passing) over month as passing_runs
    from daily_reads
    window month as (partition by job, kind order by day range between interval 28 days preceding and current row)
),
daily_prints as (
    select
        job, kind, signature, r.day, count(*) filter (is_failed) as failed, count(*) filter (not is_failed) as passing,
        bool_or(level in ('error', 'fatal')) as is_error
    from (from evidence where signature in (select signature from doubted)) join rated as r using (run_id) semi join doubted using (job, kind, signature)
    group by job, kind, signature, r.day
),
prints as (
    select job, kind, signature, day, is_error, sum(failed) over month as failed_with, sum(passing) over month as passing_with
    from daily_prints
    window month as (partition by job, kind, signature order by day range between interval 28 days preceding and current row)
),
counts as (
    select
        job, kind, signature, day, true as comparable, is_error,
        failed_with::bigint as failed_with, failed_runs::bigint as failed_runs,
        passing_with::bigint as passing_with, passing_runs::bigint as passing_runs
    from prints join reads using (job, kind, day)
)
select
    c.run_id, c.day, c.rank, c.cause_id, c.category, c.component, c.title, c.message, c.artifact, c.line,
    c.kind, c.signature, c.comparable, c.basis, c.rule, c.advice, c.owner, c.bug,
    failed_with, failed_runs, passing_with, passing_runs,
    -- A known cause that a few passing runs got over is still a cause.
    coalesce(passing_runs >= setting('min_runs') and passing_with >= 2
        and passing_with / passing_runs >= failed_with / failed_runs / 2
        and (c.basis = 'lead' or passing_with / passing_runs >= 0.2), false) as is_noise,
    -- One run alone proves something only by an error that the run itself printed.
    coalesce(c.basis = 'lead' and passing_runs >= setting('min_runs') and passing_with / passing_runs <= 0.05 and not is_noise
        and (failed_with >= 2 or passing_with = 0 and is_error and c.kind in ('install_log', 'step_log', 'build_log')), false) as stands_out
from candidates as c
left join counts using (job, kind, signature, day, comparable)
